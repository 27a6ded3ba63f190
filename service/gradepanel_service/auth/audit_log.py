"""Adding to the audit log."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from gradepanel_service.infra.database import take_turn
from gradepanel_service.infra.tables.accounts import Account, AuditEntry
from gradepanel_service.infra.tables.base import now

Actor = Account | str
COMMAND_LINE, SERVICE = "command line", "service"
SAME_VIEW = timedelta(minutes=5)
_LAST_VIEW = (
    select(AuditEntry.time)
    .filter_by(**{name: bindparam(name) for name in ("subject", "action", "actor", "role")})
    .order_by(AuditEntry.number.desc())
    .limit(1)
)


def write_audit(session: Session, actor: Actor, action: str, subject: str, **details: object) -> None:
    """The entry commits or rolls back with what it records."""
    take_turn(session)
    name, role = (actor, None) if isinstance(actor, str) else (actor.name, actor.role)
    session.add(AuditEntry(actor=name, role=role, action=action, subject=subject, details=details))


def audit_view(session: Session, viewer: Account, action: str, subject: str, **details: object) -> None:
    """Repeats within a few minutes count as one view, so that polling does not write."""
    same = {"subject": subject, "action": action, "actor": viewer.name, "role": viewer.role}

    def is_new() -> bool:
        last = session.connection().scalar(_LAST_VIEW, same)
        return last is None or last < now() - SAME_VIEW

    if is_new():
        # A browser asks for several tiles at once, and another of them may have had the turn first.
        take_turn(session)
        if is_new():
            write_audit(session, viewer, action, subject, **details)


def audit_listing(session: Session, viewer: Account, action: str, ids: Sequence[str]) -> None:
    if ids:
        page = hashlib.sha256(" ".join(ids).encode()).hexdigest()[:16]
        audit_view(session, viewer, action, f"page-{page}", ids=list(ids))
