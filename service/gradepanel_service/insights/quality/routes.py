from fastapi import APIRouter

from gradepanel_service.auth.permissions import Reviewer
from gradepanel_service.infra.context import RequestContext
from gradepanel_service.infra.problems import problem_responses
from gradepanel_service.insights.quality.schemas import Quality
from gradepanel_service.insights.quality.service import measure_quality

router = APIRouter(tags=["quality"])


@router.get("/v1/quality", responses=problem_responses(401, 403, 503))
def get_quality(caller: Reviewer, context: RequestContext) -> Quality:
    """Backlog, turnaround, the audit sample's errors, and how models and readers agree with blind reads."""
    return measure_quality(context, caller)
