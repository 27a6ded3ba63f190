from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from gradepanel_service.cohorts.exporting import export_zip
from gradepanel_service.cohorts.schemas import CohortRequest
from gradepanel_service.context import TheService
from gradepanel_service.keys.permissions import Admin
from gradepanel_service.problems import documented

ZIP = "application/zip"

router = APIRouter(prefix="/v1/cohorts", tags=["cohorts"], responses=documented(401, 403, 409, 422, 503))


@router.post("", response_class=StreamingResponse, responses={200: {"content": {ZIP: {}}}})
def export_cohort(admin: Admin, service: TheService, asked: CohortRequest) -> StreamingResponse:
    """A task's blind reads and their bags, as a zip. Its `summary.json` counts all that was left out."""
    chunks = export_zip(service.database, service.catalog, service.settings.home, admin, asked)
    headers = {"Content-Disposition": 'attachment; filename="cohort.zip"'}
    return StreamingResponse(chunks, media_type=ZIP, headers=headers)
