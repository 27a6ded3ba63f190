from typing import Annotated

from fastapi import APIRouter, Depends

from gradepanel_service.auth.permissions import AnyRole, Operator
from gradepanel_service.infra.catalog import model_of
from gradepanel_service.infra.context import RequestContext
from gradepanel_service.infra.problems import problem_responses
from gradepanel_service.infra.text import Line
from gradepanel_service.registry.deployments import live_bundles
from gradepanel_service.registry.schemas import (
    ChosenVersion,
    DamagedModel,
    Lifecycle,
    Model,
    Models,
    NewVersion,
)
from gradepanel_service.registry.service import ModelControl

router = APIRouter(prefix="/v1/models", tags=["models"], responses=problem_responses(401, 503))
_REFUSALS = problem_responses(403, 404, 409, 422)


def _control(account: Operator, context: RequestContext, name: Line) -> ModelControl:
    return ModelControl(context.database, context.catalog, account, name)


Control = Annotated[ModelControl, Depends(_control)]


@router.get("")
def list_models(_: AnyRole, context: RequestContext) -> Models:
    """The models that can be asked for, and the live bundles that were refused."""
    usable, damaged = live_bundles(context.database, context.catalog)
    return Models(
        items=[Model.of(bundle) for bundle in usable],
        damaged=[DamagedModel(name=model_of(at), folder=at, damage=why) for at, why in damaged.items()],
    )


@router.get("/{name}", responses=_REFUSALS)
def get_model_versions(model: Control) -> Lifecycle:
    """A model's versions, and how the one in shadow compares with the live one."""
    return model.state()


@router.post("/{name}/versions", status_code=201, responses=_REFUSALS)
def add_model_version(model: Control, new: NewVersion) -> Lifecycle:
    """Check a bundle and keep it as a version, on standby."""
    model.add(model.catalog.folder / new.folder)
    return model.state()


@router.put("/{name}/shadow", responses=_REFUSALS)
def shadow_model_version(model: Control, chosen: ChosenVersion) -> Lifecycle:
    """Have this version grade every case after the live one. No LIS sees its results."""
    model.shadow(chosen.version)
    return model.state()


@router.delete("/{name}/shadow", responses=_REFUSALS)
def end_model_shadow(model: Control) -> Lifecycle:
    """Put the version in shadow back on standby."""
    model.end_shadow()
    return model.state()


@router.post("/{name}/promote", responses=_REFUSALS)
def promote_model_version(model: Control, chosen: ChosenVersion) -> Lifecycle:
    """Make this version the live one, for every analysis that has not started."""
    model.promote(chosen.version)
    return model.state()


@router.post("/{name}/rollback", responses=_REFUSALS)
def roll_back_model(model: Control) -> Lifecycle:
    """Undo the last promotion."""
    model.roll_back()
    return model.state()


@router.post("/{name}/stop", responses=_REFUSALS)
def stop_model(model: Control) -> Lifecycle:
    """Refuse new analyses, and fail the unfinished ones."""
    model.stop()
    return model.state()


@router.post("/{name}/start", responses=_REFUSALS)
def start_model(model: Control) -> Lifecycle:
    """Take analyses again."""
    model.start()
    return model.state()
