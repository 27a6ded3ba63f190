"""`Idempotency-Key`: a request that is sent again makes no second analysis."""

import fcntl
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.orm import Session

from gradepanel_service.cases.analyses import schemas
from gradepanel_service.cases.analyses.views import audited_view
from gradepanel_service.infra.database import Database, lock
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Analysis, IdempotencyKey


@dataclass(frozen=True)
class Attempt:
    """One sending of a request. Without a key, no two are the same."""

    caller: Account
    key_sha256: str | None

    def is_repeat(self, session: Session) -> bool:
        return self._stored_key(session) is not None

    def _earlier(self, session: Session, request: object) -> schemas.Analysis | None:
        """Return the analysis that this request has already made, as it stands now."""
        if (first := self._stored_key(session)) is None:
            return None
        if first.request_sha256 != _digest(request):
            detail = "This Idempotency-Key was used for another request. Give each request its own."
            raise Problem(422, "idempotency_key_reused", detail)
        return audited_view(
            session, self.caller, session.get_one(Analysis, first.analysis_number), "analysis.viewed"
        )

    def replay(self, database: Database, request: object) -> schemas.Analysis | None:
        """Give a repeat its analysis ahead of the checks, which it need not pass again."""
        with database.reading() as session:
            return self._earlier(session, request)

    def claim(self, session: Session, request: object) -> schemas.Analysis | None:
        """Lock the key for this transaction, and give any analysis that the request has already made."""
        lock(session, *filter(None, [self.key_sha256]))
        return self._earlier(session, request)

    def remember(self, session: Session, request: object, analysis: Analysis) -> None:
        if self.key_sha256 is not None:
            row = IdempotencyKey(sha256=self.key_sha256, request_sha256=_digest(request))
            row.analysis_number = analysis.number
            session.add(row)

    def _stored_key(self, session: Session) -> IdempotencyKey | None:
        return session.get(IdempotencyKey, self.key_sha256) if self.key_sha256 else None


@contextmanager
def begin_attempt(home: Path, caller: Account, key: str | None) -> Iterator[Attempt]:
    """Refuse a key that is in flight. A file lock ends with its process, so a crash blocks no retry."""
    if key is None:
        yield Attempt(caller, None)
        return
    path = home / "locks" / _digest([caller.number, key])
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            detail = "A request with this Idempotency-Key is still being received. Try again shortly."
            raise Problem(409, "request_in_flight", detail, {"Retry-After": "5"}) from None
        try:
            yield Attempt(caller, path.name)
        finally:
            # Two requests may now lock two files of this name. `claim` still lets only one through.
            path.unlink(missing_ok=True)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
