from fastapi import APIRouter

from gradepanel_service.auth.permissions import Custodian
from gradepanel_service.cases.slides import erasure
from gradepanel_service.infra.context import RequestContext
from gradepanel_service.infra.problems import problem_responses
from gradepanel_service.infra.text import Line

router = APIRouter(prefix="/v1/slides", tags=["slides"], responses=problem_responses(401, 403, 404, 422, 503))


@router.delete("/{id}", status_code=204)
def erase_slide(account: Custodian, context: RequestContext, id: Line) -> None:
    """Erase a slide for good, with its bags, evidence, verdicts, reads, signed results and event payloads."""
    erasure.erase_slide(context, account, id)
