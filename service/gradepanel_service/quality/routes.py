from fastapi import APIRouter, Response

from gradepanel_service.context import TheService
from gradepanel_service.keys.permissions import Reviewer
from gradepanel_service.pages.rendering import render
from gradepanel_service.problems import documented
from gradepanel_service.quality.finding import LATEST, LATEST_DRAWN
from gradepanel_service.quality.measuring import measure
from gradepanel_service.quality.schemas import Quality
from gradepanel_service.sign_in.visitor import Visitor

router = APIRouter(tags=["quality"])


@router.get("/v1/quality", responses=documented(401, 403, 503))
def get_quality(caller: Reviewer, service: TheService) -> Quality:
    """Backlog, turnaround, the audit sample's errors, and how models and readers agree with blind reads."""
    return measure(service, caller)


@router.get("/quality", include_in_schema=False)
def quality_page(visitor: Visitor, service: TheService) -> Response:
    quality, audit_share = measure(service, visitor.account), service.settings.audit_share
    windows = {"latest": LATEST, "latest_drawn": LATEST_DRAWN}
    return render(visitor, "quality.html", 200, quality=quality, audit_share=audit_share, **windows)
