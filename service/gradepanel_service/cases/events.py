"""Writing events, in the transaction that causes them."""

from collections.abc import Collection

from pydantic import BaseModel
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradepanel_service.infra.database import take_turn
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.events import EVENT_TYPES, Delivery, Endpoint, Event


def write_event(session: Session, account_number: int, kind: str, subject_id: str, data: BaseModel) -> None:
    """Put an event in the account's feed, and owe it to each of the account's endpoints."""
    assert kind in EVENT_TYPES, kind
    take_turn(session)
    event = Event(
        account_number=account_number, type=kind, subject_id=subject_id, data=data.model_dump(mode="json")
    )
    session.add(event)
    for endpoint in session.scalars(select(Endpoint.number).filter_by(account_number=account_number)).all():
        session.add(Delivery(event=event, endpoint_number=endpoint, due_at=now()))


def latest_event(session: Session, subject_id: str) -> Event | None:
    """What the LIS was last told of it."""
    numbers = session.scalars(select(Event.number).filter_by(subject_id=subject_id)).all()
    return session.get(Event, max(numbers)) if numbers else None


def erase_payloads(session: Session, subject_ids: Collection[str], sparing: Collection[str] = ()) -> None:
    """The events stay, since a cursor may point at one."""
    erased = Event.subject_id.in_(subject_ids), Event.type.not_in(sparing)
    session.execute(update(Event).where(*erased).values(data=None))
