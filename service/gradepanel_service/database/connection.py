"""The engine and its sessions."""

import sqlite3
from contextlib import AbstractContextManager

from sqlalchemy import URL, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session, sessionmaker

from gradepanel_service.database.base import Table
from gradepanel_service.settings import Settings, SetupError

DRIVERS = {"sqlite": "sqlite", "postgresql": "postgresql+psycopg", "postgres": "postgresql+psycopg"}


class Database:
    def __init__(self, settings: Settings) -> None:
        # Parameters hold accessions, which must not reach the log inside an error.
        self.engine = create_engine(_url(settings), hide_parameters=True, pool_pre_ping=True, pool_size=10)
        if self.engine.name == "sqlite":
            event.listen(self.engine, "connect", _set_up_sqlite)
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)

    def transaction(self) -> AbstractContextManager[Session]:
        """A session that commits if the block succeeds."""
        return self._sessions.begin()


def upsert(session: Session, table: type[Table]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes `on_conflict_do_update`, which both databases spell alike."""
    return sqlite.insert(table) if session.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / "gradepanel.db"))
    try:
        url = make_url(settings.database_url.get_secret_value())
        return url.set(drivername=DRIVERS[url.get_backend_name()])
    except (ArgumentError, KeyError, ValueError):
        raise SetupError(
            "GRADEPANEL_DATABASE_URL should look like postgresql://USER:PASSWORD@HOST/DATABASE."
        ) from None


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # A writer takes its lock as it begins, and so waits its turn where it would otherwise fail halfway.
    connection.isolation_level = "IMMEDIATE"
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
