from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gradepanel_cli.database import open_service_database

if TYPE_CHECKING:
    from gradepanel_service.registry.service import ModelControl

models = typer.Typer(help="The service's models. No change needs a restart.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The model's name, as a LIS asks for it.")]
Version = Annotated[str, typer.Argument(help="From `gradepanel models list`.")]


@models.command("list")
def list_models() -> None:
    """Print every model's versions, and how a shadow compares with the live one."""
    from dataclasses import replace

    from gradepanel_service.infra.catalog import model_of
    from gradepanel_service.registry.deployments import live_bundles

    control = _control("", create=True)
    _, damaged = live_bundles(control.database, control.catalog)
    if not (names := sorted({*control.catalog.models(), *map(model_of, damaged)})):
        print(f"No model in {control.catalog.folder}. Put a bundle there, or set GRADEPANEL_MODELS.")
    for name in names:
        _print(replace(control, name=name))


@models.command()
def add(name: Name, bundle: Annotated[Path, typer.Argument(exists=True, file_okay=False)]) -> None:
    """Check a bundle, copy it in as a version on standby, and print the version."""
    print(_control(name, create=True).add(bundle))


@models.command()
def shadow(name: Name, version: Version) -> None:
    """Have a version grade every case after the live one. No LIS sees its results."""
    (control := _control(name)).shadow(version)
    _print(control)


@models.command()
def end_shadow(name: Name) -> None:
    """Put the version in shadow back on standby."""
    (control := _control(name)).end_shadow()
    _print(control)


@models.command()
def promote(name: Name, version: Version) -> None:
    """Make a version the live one, for every analysis that has not started."""
    (control := _control(name)).promote(version)
    _print(control)


@models.command()
def rollback(name: Name) -> None:
    """Undo the last promotion."""
    (control := _control(name)).roll_back()
    _print(control)


@models.command()
def stop(name: Name) -> None:
    """Refuse new analyses, and fail the unfinished ones."""
    (control := _control(name)).stop()
    _print(control)


@models.command()
def start(name: Name) -> None:
    """Take analyses again."""
    (control := _control(name)).start()
    _print(control)


def _control(name: str, *, create: bool = False) -> "ModelControl":
    from gradepanel_service.auth.audit_log import COMMAND_LINE
    from gradepanel_service.infra.catalog import Catalog
    from gradepanel_service.infra.settings import load_settings
    from gradepanel_service.registry.service import ModelControl

    return ModelControl(
        open_service_database(create=create), Catalog(load_settings().models), COMMAND_LINE, name
    )


def _print(control: "ModelControl") -> None:
    model = control.state()
    print(f"{model.name} (stopped)" if model.stopped else model.name)
    for version in model.versions:
        note = f"damaged: {version.damage}" if version.damage else ""
        if not note and version.role == "shadow" and (seen := model.shadow):
            note = (
                f"same grade on {seen.same_grade} of {seen.compared}; {seen.newly_cleared} newly cleared, "
                f"{seen.newly_flagged} newly flagged, {seen.failed} failed"
            )
        elif not note and version.version and version.version == model.rolls_back_to:
            note = "a rollback returns to this"
        print(f"  {version.version or '?':12}  {version.role:7}  {note}".rstrip())
