from fastapi import APIRouter

from gradepanel_service.context import TheService
from gradepanel_service.keys.permissions import AnyRole
from gradepanel_service.models.schemas import DamagedModel, Model, Models
from gradepanel_service.problems import documented

router = APIRouter(prefix="/v1/models", tags=["models"], responses=documented(401, 503))


@router.get("")
def list_models(_: AnyRole, service: TheService) -> Models:
    """The models that can be asked for, and the bundles that were refused."""
    usable, damaged = service.catalog.survey()
    return Models(
        items=[Model.of(bundle) for bundle in usable],
        damaged=[DamagedModel(name=name, detail=detail) for name, detail in damaged.items()],
    )
