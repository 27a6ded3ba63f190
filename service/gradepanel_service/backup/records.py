"""Copying the tables between databases. A backup holds them as a SQLite file, wherever they came from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from gradepanel_service.backup.contents import BackupError
from gradepanel_service.infra.database import Database, lift_timeouts
from gradepanel_service.infra.migration import NewerDatabase, open_database
from gradepanel_service.infra.settings import Settings
from gradepanel_service.infra.tables.all import TABLES
from gradepanel_service.infra.tables.base import Table

BATCH = 500
_PASSING = {"homes", "workers", "uploads", "browser_sessions", "sign_in_attempts"}
"""These describe processes and visits. So does the job queue, which is made again from the analyses."""
_KEPT = {table.__tablename__ for table in TABLES} - _PASSING
KEPT_TABLES = [table for table in Table.metadata.sorted_tables if table.name in _KEPT]


@contextmanager
def records_in(folder: Path) -> Iterator[Database]:
    """Open the folder's `gradepanel.db`, made or brought up to date. Afterwards it is one whole file."""
    try:
        database = open_database(Settings(home=folder, database_url=None))
    except NewerDatabase:
        raise BackupError("The backup is from a newer gradepanel. Upgrade to restore it.") from None
    try:
        yield database
    finally:
        database.close()
        (folder / "migration.lock").unlink()


def is_empty(session: Session) -> bool:
    return not any(session.execute(table.select().limit(1)).first() for table in KEPT_TABLES)


def copy_tables(reader: Session, writer: Session) -> None:
    lift_timeouts(source := reader.connection())
    lift_timeouts(target := writer.connection())
    for table in KEPT_TABLES:
        rows = source.execute(table.select(), execution_options={"yield_per": BATCH})
        for batch in rows.mappings().partitions(BATCH):
            target.execute(table.insert(), [dict(row) for row in batch])
        if target.dialect.name == "postgresql" and "number" in table.c:
            sequence = func.pg_get_serial_sequence(table.name, "number")
            target.execute(select(func.setval(sequence, func.max(table.c.number))))
    if target.dialect.name == "postgresql":
        target.exec_driver_sql(f"ANALYZE {', '.join(table.name for table in KEPT_TABLES)}")
