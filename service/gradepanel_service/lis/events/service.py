"""Reading events in order, from a cursor."""

from sqlalchemy import select

from gradepanel_service.auth.audit_log import audit_listing
from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.paging import Paging, cursor_position
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.events import Event
from gradepanel_service.lis.events import schemas


def read_feed(database: Database, caller: Account, paging: Paging) -> schemas.Feed:
    visible = visible_to(caller, Event)
    with database.reading() as session:
        after = 0 if paging.cursor is None else cursor_position(session, Event, visible, paging.cursor)
        query = select(Event).where(visible, Event.number > after).order_by(Event.number)
        rows = session.scalars(query.limit(paging.limit + 1)).all()
        items = [schemas.Event.model_validate(row) for row in rows[: paging.limit]]
        audit_listing(session, caller, "event.listed", sorted({item.subject_id for item in items}))
    return schemas.Feed(
        items=items, next_cursor=items[-1].id if items else paging.cursor, more=len(rows) > len(items)
    )
