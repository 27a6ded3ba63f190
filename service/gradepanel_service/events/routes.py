from typing import Annotated

from fastapi import APIRouter, Query

from gradepanel_service.context import TheService
from gradepanel_service.database.paging import Paging
from gradepanel_service.events.feed import read_feed
from gradepanel_service.events.schemas import Feed
from gradepanel_service.keys.permissions import Custodian
from gradepanel_service.problems import documented

router = APIRouter(prefix="/v1/events", tags=["events"], responses=documented(401, 403, 422, 503))


@router.get("")
def list_events(account: Custodian, service: TheService, paging: Annotated[Paging, Query()]) -> Feed:
    """The events after `cursor`, oldest first. None is ever skipped. A `lis` account sees only its own."""
    return read_feed(service.database, account, paging)
