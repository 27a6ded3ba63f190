from fastapi import APIRouter

from gradepanel_service.colleagues import mapping, predicting
from gradepanel_service.colleagues.schemas import PersonalPrediction, RaterMap
from gradepanel_service.context import TheService
from gradepanel_service.keys.permissions import Reviewer
from gradepanel_service.problems import documented
from gradepanel_service.text import Line

router = APIRouter(prefix="/v1", tags=["colleagues"], responses=documented(401, 403, 404, 422, 503))


@router.get("/reviews/{case_id}/personal")
def get_personal_prediction(account: Reviewer, service: TheService, case_id: Line) -> PersonalPrediction:
    """How you would likely grade a case, going by your blind reads of other slides. It is never a vote.

    It is refused with `blind` until the case has been revealed to you.
    """
    return predicting.predict(service, account, case_id)


@router.get("/models/{name}/raters", responses=documented(409))
def get_rater_map(account: Reviewer, service: TheService, name: Line) -> RaterMap:
    """The raters that a live `ldm` model was trained on, and your place among them."""
    return mapping.rater_map(service, account, name)
