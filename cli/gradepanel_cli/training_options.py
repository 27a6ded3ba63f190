"""The options that `train`, `evaluate` and `calibrate` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gradepanel_cli.bundles import open_bundle
from gradepanel_cli.option_groups import option_group

if TYPE_CHECKING:
    from gradepanel_training.calibration.goal import Goal

SkipMissingOption = Annotated[
    bool, typer.Option("--skip-missing", help="Name the cases that have no bag, and go on without them.")
]
JoinOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--join",
        metavar="DIR",
        help="Add a cohort: a folder with ratings.csv and features/, as export-cohort writes. Repeatable.",
    ),
]
BundleOutOption = Annotated[Path, typer.Option("--out", help="The bundle's folder; its name is the model's.")]


def _training(name: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel="Training", **more)


@dataclass(frozen=True)
class TrainingOptions:
    start_from: Annotated[
        Path | None,
        _training("--start-from", "Start from this model's weights: a bundle's folder, or a model's name."),
    ] = None
    paper: Annotated[bool, _training("--paper", "Use the settings that the method's paper states.")] = False
    changes: Annotated[
        list[str] | None,
        _training(
            "--set", "Change a setting, such as epochs=50 or panel=golden. Repeatable.", metavar="NAME=VALUE"
        ),
    ] = None

    def arguments(self) -> dict[str, Any]:
        """Return the options as the keyword arguments that `train` and `evaluate` take."""
        settings = {}
        for change in self.changes or []:
            name, sign, value = (part.strip().lower() for part in change.partition("="))
            if not sign:
                raise typer.BadParameter(f"{change!r} is not NAME=VALUE.", param_hint="--set")
            settings[name.replace("-", "_")] = None if value == "none" else value
        start = open_bundle(self.start_from) if self.start_from else None
        return {"start_from": start, "paper": self.paper, "settings": settings}


def _flag(name: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel="Which cases are flagged", **more)


@dataclass(frozen=True)
class GoalOptions:
    """The options that set the flag's goal.

    One that was not given is None, which `calibrate` must tell from one given as its default.
    """

    review_share: Annotated[
        float | None,
        _flag(
            "--review-share",
            "Flag this share of cases, the most doubtful, beside those that may hide disease.",
            show_default="0.3",
        ),
    ] = None
    max_error: Annotated[
        float | None,
        _flag("--max-error", "Or promise that at most this share of cleared cases is wrong, such as 0.05."),
    ] = None
    errors: Annotated[
        Literal["any", "boundary"] | None,
        _flag("--errors", "What is wrong: any other grade, or one across a boundary.", show_default="any"),
    ] = None
    max_missed: Annotated[
        float | None,
        _flag("--max-missed", "Promise that at most this share of disease is cleared below --boundary."),
    ] = None
    boundary: Annotated[
        str | None,
        _flag("--boundary", "The grade from which disease counts.", show_default="the task's first boundary"),
    ] = None
    confidence: Annotated[
        float | None, _flag("--confidence", "The confidence with which a promise holds.", show_default="0.9")
    ] = None
    coverage: Annotated[
        float | None,
        _flag("--coverage", "The chance that a grade set holds a rater's grade.", show_default="0.9"),
    ] = None

    def goal(self) -> "Goal":
        from pydantic import ValidationError

        from gradepanel.errors import first_problem
        from gradepanel_training.calibration.goal import Goal
        from gradepanel_training.errors import TrainingError

        try:
            return Goal(**{name: value for name, value in vars(self).items() if value is not None})
        except ValidationError as error:
            dashes = "--" if error.errors()[0]["loc"] else ""
            raise TrainingError(f"{dashes}{first_problem(error).replace('_', '-')}.") from error


takes_training = option_group("how", TrainingOptions)
takes_goal = option_group("flag", GoalOptions)
