"""Making keys and recognising them."""

import hashlib
import secrets

from sqlalchemy import select

from gradepanel.errors import GradepanelError
from gradepanel_service.database.connection import Database, upsert
from gradepanel_service.keys.tables import MAX_NAME_LENGTH, Account, Key, Role


def create_key(database: Database, name: str, role: Role) -> str:
    """A new key for the account of this name and role, which is made if there is none."""
    name = name.strip()
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise GradepanelError(f"A key's name is 1 to {MAX_NAME_LENGTH} printable characters.")
    key = f"gp_{secrets.token_urlsafe(32)}"
    with database.transaction() as session:
        session.execute(upsert(session, Account).values(name=name, role=role).on_conflict_do_nothing())
        account = session.scalars(select(Account).filter_by(name=name, role=role)).one()
        session.add(Key(account_number=account.number, sha256=_digest(key)))
    return key


def account_of(database: Database, key: str) -> Account | None:
    with database.transaction() as session:
        return session.scalar(select(Account).join(Key).where(Key.sha256 == _digest(key)))


def _digest(key: str) -> str:
    # 256 random bits can't be guessed, so they need neither a salt nor a slow hash.
    return hashlib.sha256(key.encode()).hexdigest()
