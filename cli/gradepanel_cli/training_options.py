"""The options of `train`, `evaluate` and `calibrate`: what the flag should do, and how heads are trained."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gradepanel_cli.option_groups import option_group

if TYPE_CHECKING:
    from gradepanel_training.calibrating.goal import Goal

SkipMissingOption = Annotated[
    bool, typer.Option("--skip-missing", help="Name the cases that have no bag, and go on without them.")
]
JoinOption = Annotated[
    list[Path] | None,
    typer.Option("--join", metavar="DIR", help="Add the cohort that export-cohort wrote there. Repeatable."),
]
BundleOutOption = Annotated[Path, typer.Option("--out", help="The bundle's folder; its name is the model's.")]
PaperOption = Annotated[bool, typer.Option("--paper", help="The settings that the method's paper states.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, such as latent_dims=2. Repeatable."),
]


def parse_settings(options: list[str] | None) -> dict[str, object]:
    settings: dict[str, object] = {}
    for option in options or []:
        name, sign, value = (part.strip().lower() for part in option.partition("="))
        if not sign:
            raise typer.BadParameter(f"{option!r} is not NAME=VALUE.", param_hint="--set")
        settings[name.replace("-", "_")] = None if value == "none" else value
    return settings


def _flag(name: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel="The flag", **more)


@dataclass(frozen=True)
class GoalOptions:
    review_share: Annotated[
        float | None,
        _flag("--review-share", "Flag this share for doubt. It promises nothing.", show_default="0.3"),
    ] = None
    max_error: Annotated[
        float | None, _flag("--max-error", "Promise that at most this share of cleared cases is wrong.")
    ] = None
    errors: Annotated[
        Literal["any", "boundary"], _flag("--errors", "Wrong by any grade, or across a clinical boundary.")
    ] = "any"
    max_missed: Annotated[
        float | None,
        _flag("--max-missed", "Promise that at most this share of disease is cleared below --boundary."),
    ] = None
    boundary: Annotated[
        str | None,
        _flag("--boundary", "The grade from which disease counts.", show_default="the task's first"),
    ] = None
    confidence: Annotated[float, _flag("--confidence", "With which a promise holds.")] = 0.9
    coverage: Annotated[float, _flag("--coverage", "The chance that a grade set holds a rater's grade.")] = (
        0.9
    )

    def goal(self) -> "Goal":
        from pydantic import ValidationError

        from gradepanel.errors import first_problem
        from gradepanel_training.calibrating.goal import Goal
        from gradepanel_training.errors import TrainingError

        try:
            return Goal(**vars(self))
        except ValidationError as error:
            dashes = "--" if error.errors()[0]["loc"] else ""
            raise TrainingError(f"{dashes}{first_problem(error).replace('_', '-')}.") from error


takes_goal = option_group("flag", GoalOptions)
