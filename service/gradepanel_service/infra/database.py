"""The engine and its sessions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from pydantic_core import from_json
from sqlalchemy import URL, Connection, create_engine, event, make_url, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session, sessionmaker

from gradepanel_service.infra.settings import Settings, SetupError
from gradepanel_service.infra.tables import all  # noqa: F401 (relationships find their tables by name)
from gradepanel_service.infra.tables.base import Table
from gradepanel_service.infra.tables.operations import Turn

DRIVERS = {"sqlite": "sqlite", "postgresql": "postgresql+psycopg", "postgres": "postgresql+psycopg"}
NETWORK = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}
"""Unless the URL has its own. Without them, a server that vanishes holds each request for many minutes."""


class Database:
    def __init__(self, settings: Settings) -> None:
        url, timeout_ms = _url(settings), round(1000 * settings.database_timeout_s)
        on_sqlite = url.drivername == "sqlite"
        self.engine = create_engine(
            url,
            # Parameters hold accessions, which must not reach the log inside an error.
            hide_parameters=True,
            json_deserializer=from_json,
            pool_pre_ping=not on_sqlite,
            pool_size=10,
            pool_timeout=2 * settings.database_timeout_s,
            # A plan that is made once for all values would suit the common filter, and crawl for a rare one.
            connect_args={} if on_sqlite else {"prepare_threshold": None},
        )
        set_up = _set_up_sqlite if on_sqlite else _set_up_postgresql
        event.listen(self.engine, "connect", lambda connection, _: set_up(connection, timeout_ms))
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)

    def transaction(self) -> AbstractContextManager[Session]:
        """A session that commits if the block succeeds."""
        return self._sessions.begin()

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """A transaction that has the turn from its start, so what it reads still holds when it commits."""
        with self.transaction() as session:
            take_turn(session)
            yield session


def take_turn(session: Session) -> None:
    """Wait until no other transaction has the turn, and keep it until this one ends.

    PostgreSQL then orders changes as SQLite does: rows are numbered in the order of their commits, so a
    cursor skips none, and two cases that finish at once can't each see the other as unfinished.
    """
    if session.info.get("turn") is not (transaction := session.get_transaction()) or transaction is None:
        session.connection().execute(update(Turn).values(taken=Turn.taken + 1))
        session.info["turn"] = session.get_transaction()


def upsert(session: Session, table: type[Table]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes `on_conflict_do_update`, which both databases spell alike."""
    return sqlite.insert(table) if session.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def lift_timeouts(connection: Connection) -> None:
    """For the rest of a transaction that is long by nature, such as a migration or a backup."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(
            "SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
        )


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.sqlite_file))
    try:
        url = make_url(settings.database_url.get_secret_value())
        url = url.set(drivername=DRIVERS[url.get_backend_name()])
        return url if url.drivername == "sqlite" else url.set(query={**NETWORK, **url.query})
    except (ArgumentError, KeyError, ValueError):
        raise SetupError(
            "GRADEPANEL_DATABASE_URL should look like postgresql://USER:PASSWORD@HOST/DATABASE."
        ) from None


def _set_up_postgresql(connection: Any, timeout_ms: int) -> None:
    # The server ends a frozen holder of the turn. Those who wait for it outlast that, but not for good.
    connection.execute(
        f"SET idle_in_transaction_session_timeout = {timeout_ms}; SET lock_timeout = {2 * timeout_ms}"
    )
    connection.commit()


def _set_up_sqlite(connection: sqlite3.Connection, timeout_ms: int) -> None:
    # A writer takes its lock as it begins, and so waits its turn where it would otherwise fail halfway.
    connection.isolation_level = "IMMEDIATE"
    for pragma in (
        f"busy_timeout={2 * timeout_ms}",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")
    # What is erased must not linger in the file's free pages.
    connection.execute("PRAGMA secure_delete=ON")


@contextmanager
def snapshot_of(database: Database) -> Iterator[Connection]:
    """Reads all tables as of one moment, and holds up no change."""
    with database.engine.connect() as connection:
        on_sqlite = connection.dialect.name == "sqlite"
        connection.exec_driver_sql(
            "BEGIN" if on_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )
        lift_timeouts(connection)
        yield connection
