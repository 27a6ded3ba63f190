"""Telling a database that is away, locked or full from a mistake of ours."""

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolExhausted

READ_ONLY, DISK_FULL = "25006", "53100"
"""PostgreSQL's codes. A server is read-only for a moment during a failover."""


def is_outage(error: BaseException) -> bool:
    """Whether the same work may well succeed later."""
    if isinstance(error, OperationalError | InterfaceError | PoolExhausted):
        return True
    return isinstance(error, DBAPIError) and (error.connection_invalidated or _code(error) == READ_ONLY)


def is_full(error: BaseException) -> bool:
    return isinstance(error, DBAPIError) and _code(error) in (DISK_FULL, "SQLITE_FULL")


def describe_error(error: BaseException) -> str:
    """Return an error's first line alone, since PostgreSQL's further lines quote the row."""
    return str(getattr(error, "orig", None) or error).partition("\n")[0]


def _code(error: DBAPIError) -> str | None:
    return getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", None)
