from fastapi import APIRouter

from gradepanel_service.context import TheService
from gradepanel_service.keys.permissions import Custodian
from gradepanel_service.problems import documented
from gradepanel_service.slides.erasure import erase
from gradepanel_service.text import Line

router = APIRouter(prefix="/v1/slides", tags=["slides"], responses=documented(401, 403, 404, 422, 503))


@router.delete("/{id}", status_code=204)
def erase_slide(account: Custodian, service: TheService, id: Line) -> None:
    """Erase a slide for good, with its bags, evidence, verdicts, reads, signed results and event payloads."""
    erase(service, account, id)
