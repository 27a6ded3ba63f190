"""Telling the LIS of a change, in the transaction that makes it. Nothing here decides what has changed."""

from collections.abc import Collection

from pydantic import BaseModel
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradepanel_service.cases.accessions.schemas import AccessionSummary
from gradepanel_service.cases.accessions.views import accession_view
from gradepanel_service.cases.analyses.views import analysis_view
from gradepanel_service.cases.rules.blinding import ANY_LIS
from gradepanel_service.infra.database import defer, lock
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.cases import Accession, Analysis
from gradepanel_service.infra.tables.events import EVENT_TYPES, Delivery, Endpoint, Event

FEED = "event feed"
"""This lock is held from an event's numbering to its commit, so that a cursor skips none."""


def report_analysis(session: Session, analysis: Analysis, change: str) -> None:
    if analysis.account_number is not None:  # A shadow has no owner to tell.
        summary = analysis_view(analysis, ANY_LIS).summary()
        write_event(session, analysis.account_number, f"analysis.{change}", analysis.id, summary)


def report_accession(session: Session, accession: Accession, change: str) -> None:
    summary = AccessionSummary.model_validate(dict(accession_view(session, accession, ANY_LIS)))
    write_event(session, accession.account_number, f"accession.{change}", accession.id, summary)


def write_event(session: Session, account_number: int, kind: str, subject_id: str, data: BaseModel) -> None:
    """Put an event in the account's feed, and owe it to each of the account's endpoints."""
    assert kind in EVENT_TYPES, kind
    event = Event(
        account_number=account_number, type=kind, subject_id=subject_id, data=data.model_dump(mode="json")
    )

    def write(session: Session) -> None:
        lock(session, FEED)
        endpoints = session.scalars(select(Endpoint.number).filter_by(account_number=account_number)).all()
        session.add_all(
            [event, *(Delivery(event=event, endpoint_number=each, due_at=now()) for each in endpoints)]
        )

    defer(session, write)


def erase_payloads(session: Session, subject_ids: Collection[str], sparing: Collection[str] = ()) -> None:
    """Empty the subjects' events so far. The events stay, since a cursor may point at one."""
    erased = update(Event).where(Event.subject_id.in_(subject_ids), Event.type.not_in(sparing))
    defer(session, lambda writer: writer.execute(erased.values(data=None)))
