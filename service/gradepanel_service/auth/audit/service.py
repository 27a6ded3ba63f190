"""The audit log as text, a batch at a time."""

import csv
import io
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field, field_validator
from sqlalchemy import func, select

from gradepanel.cohorts.table import as_text
from gradepanel.values import Value
from gradepanel_service.auth.audit_log import AUDIT_LOG, Actor, write_audit
from gradepanel_service.infra.database import Database, lock
from gradepanel_service.infra.tables.accounts import AuditEntry
from gradepanel_service.infra.text import Line

BATCH = 1000
COLUMNS = ("number", "time", "actor", "role", "action", "subject", "details")
MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


class Selection(Value):
    format: Literal["jsonl", "csv"] = "jsonl"
    after: int = Field(default=0, ge=0, le=2**53, description="The last `number` of an earlier export")
    since: datetime | None = Field(default=None, description="In UTC, unless it names a zone")
    subject: Line | None = Field(default=None, description="An id, or a model's name")

    @field_validator("since")
    @classmethod
    def _in_utc(cls, time: datetime | None) -> datetime | None:
        if time is not None and not 1970 <= time.year < 9999:
            raise ValueError("should lie between 1970 and 9998")
        return time and time.replace(tzinfo=time.tzinfo or UTC)


def export_entries(database: Database, actor: Actor, selection: Selection) -> Iterator[str]:
    """Return the entries as text, oldest first, up to the one that records this export."""
    with database.writing() as session:
        # An entry with a lower number must not commit later, or the next export would skip it.
        lock(session, AUDIT_LOG)
        write_audit(session, actor, "audit.exported", "audit", after=selection.after)
        last = session.scalars(select(func.max(AuditEntry.number))).one()
    return _batches(database, selection, last)


def _batches(database: Database, selection: Selection, last: int) -> Iterator[str]:
    query = select(AuditEntry).where(AuditEntry.number <= last).order_by(AuditEntry.number).limit(BATCH)
    if selection.since:
        query = query.where(AuditEntry.time >= selection.since)
    if selection.subject:
        query = query.where(AuditEntry.subject == selection.subject)
    if selection.format == "csv":
        yield ",".join(COLUMNS) + "\r\n"
    line, after = _csv_line if selection.format == "csv" else _json_line, selection.after
    while True:
        with database.reading() as session:
            entries = session.scalars(query.where(AuditEntry.number > after)).all()
        if not entries:
            return
        yield "".join(line(_fields(entry)) for entry in entries)
        after = entries[-1].number


def _fields(entry: AuditEntry) -> dict[str, object]:
    return {name: getattr(entry, name) for name in COLUMNS} | {"time": entry.time.isoformat()}


def _json_line(fields: dict[str, object]) -> str:
    return json.dumps(fields) + "\n"


def _csv_line(fields: dict[str, object]) -> str:
    cells = [str(cell or "") for cell in (fields | {"details": json.dumps(fields["details"])}).values()]
    csv.writer(line := io.StringIO()).writerow(map(as_text, cells))
    return line.getvalue()
