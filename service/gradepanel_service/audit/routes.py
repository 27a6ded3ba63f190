from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from gradepanel_service.audit.export import MEDIA_TYPES, Selection, export
from gradepanel_service.context import TheService
from gradepanel_service.keys.permissions import Admin
from gradepanel_service.problems import documented

router = APIRouter(prefix="/v1/audit", tags=["audit"], responses=documented(401, 403, 422, 503))


@router.get(
    "",
    response_class=StreamingResponse,
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}},
)
def export_audit_log(
    account: Admin, service: TheService, selection: Annotated[Selection, Query()]
) -> StreamingResponse:
    """One entry a line, oldest first: `number`, `time`, `actor`, `role`, `action`, `subject`, `details`."""
    lines = export(service.database, account, selection)
    return StreamingResponse(lines, media_type=MEDIA_TYPES[selection.format])
