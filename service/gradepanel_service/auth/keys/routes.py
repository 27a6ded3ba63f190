from fastapi import APIRouter

from gradepanel_service.auth.keys import service
from gradepanel_service.auth.keys.schemas import KeyRequest, Keys, KeyWithSecret
from gradepanel_service.auth.permissions import Admin
from gradepanel_service.infra.context import RequestContext
from gradepanel_service.infra.problems import problem_responses
from gradepanel_service.infra.text import Line

router = APIRouter(prefix="/v1/keys", tags=["keys"], responses=problem_responses(401, 403, 422, 503))


@router.post("", status_code=201, responses=problem_responses(409))
def create_key(account: Admin, context: RequestContext, asked: KeyRequest) -> KeyWithSecret:
    """Make a key. Only its hash is kept."""
    return service.issue_key(context.database, account, asked)


@router.get("")
def list_keys(_: Admin, context: RequestContext) -> Keys:
    """Every key that was ever made, oldest first."""
    return Keys(items=service.all_keys(context.database))


@router.delete("/{id}", status_code=204, responses=problem_responses(404))
def revoke_key(account: Admin, context: RequestContext, id: Line) -> None:
    """Refuse a key from the next request on. The account keeps its analyses."""
    service.revoke_key(context.database, account, id)
