"""The lock on accounts and their credentials, which change seldom and so share one."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from gradepanel_service.infra.database import Database, lock


@contextmanager
def changing_accounts(database: Database) -> Iterator[Session]:
    with database.writing() as session:
        lock(session, "accounts")
        yield session
