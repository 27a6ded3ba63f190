"""Making keys, recognising them and revoking them."""

import secrets
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import COMMAND_LINE, Actor, write_audit
from gradepanel_service.auth.keys import schemas
from gradepanel_service.auth.locks import changing_accounts
from gradepanel_service.auth.sessions import hash_token
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.problems import Problem, invalid, not_found
from gradepanel_service.infra.tables.accounts import MAX_NAME_LENGTH, Account, Key, Role
from gradepanel_service.infra.tables.base import now


def find_or_create_account(session: Session, name: str, role: Role) -> Account:
    """Return the account of this name and role, which is made if there is none."""
    if not (0 < len(name := name.strip()) <= MAX_NAME_LENGTH and name.isprintable()):
        raise invalid(f"An account's name is 1 to {MAX_NAME_LENGTH} printable characters.")
    if (account := session.scalar(select(Account).filter_by(name=name, role=role))) is None:
        session.add(account := Account(name=name, role=role))
        session.flush()
    elif account.disabled_at:
        raise Problem(409, "account_disabled", "This account is disabled. Enable it, or use another name.")
    return account


def create_key(database: Database, name: str, role: Role) -> str:
    return issue_key(database, COMMAND_LINE, schemas.KeyRequest(name=name, role=role)).key


def issue_key(database: Database, actor: Actor, asked: schemas.KeyRequest) -> schemas.KeyWithSecret:
    """Make a key for the account of this name and role, which is made if there is none."""
    key = f"gp_{secrets.token_urlsafe(32)}"
    with changing_accounts(database) as session:
        row = Key(
            account=(account := find_or_create_account(session, asked.name, asked.role)),
            sha256=hash_token(key),
            expires_at=now() + timedelta(days=asked.days) if asked.days else None,
        )
        session.add(row)
        session.flush()
        write_audit(
            session, actor, "key.created", row.id, name=account.name, role=asked.role, days=asked.days
        )
        return schemas.KeyWithSecret(**dict(schemas.Key.of(row)), key=key)


def all_keys(database: Database) -> list[schemas.Key]:
    with database.reading() as session:
        return [schemas.Key.of(row) for row in session.scalars(select(Key).order_by(Key.number))]


def revoke_key(database: Database, actor: Actor, key_id: str) -> None:
    with changing_accounts(database) as session:
        if (row := session.scalar(select(Key).filter_by(id=key_id))) is None:
            raise not_found("key. `gradepanel keys list` gives the ids")
        if row.revoked_at is None:
            row.revoked_at = now()
            write_audit(session, actor, "key.revoked", row.id, name=row.account.name, role=row.account.role)
