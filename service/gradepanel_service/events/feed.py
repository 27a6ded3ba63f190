"""Reading events in order, from a cursor."""

from sqlalchemy import select

from gradepanel_service.audit.writing import note_listing
from gradepanel_service.database.connection import Database
from gradepanel_service.database.paging import Paging, number_at
from gradepanel_service.events import schemas
from gradepanel_service.events.tables import Event
from gradepanel_service.keys.tables import Account
from gradepanel_service.keys.visibility import visible_to


def read_feed(database: Database, caller: Account, paging: Paging) -> schemas.Feed:
    visible = visible_to(caller, Event)
    with database.transaction() as session:
        after = 0 if paging.cursor is None else number_at(session, Event, visible, paging.cursor)
        query = select(Event).where(visible, Event.number > after).order_by(Event.number)
        rows = session.scalars(query.limit(paging.limit + 1)).all()
        items = [schemas.Event.model_validate(row) for row in rows[: paging.limit]]
        note_listing(session, caller, "event.listed", sorted({item.subject_id for item in items}))
    return schemas.Feed(
        items=items, next_cursor=items[-1].id if items else paging.cursor, more=len(rows) > len(items)
    )
