"""The keys of a study file. Each is named after the option that does the same on the command line."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from gradepanel.bundles.manifest import ENCODER
from gradepanel.children.pickle_protocol import TIMEOUT_S
from gradepanel.recipe import Colour, Precision
from gradepanel.values import Value
from gradepanel_training.calibration.goal import Goal
from gradepanel_training.encoders.view import View
from gradepanel_training.evaluation.plan import Request
from gradepanel_training.finetuning.tuning import EPOCHS
from gradepanel_training.ratings.layout import TableLayout

Item = TypeVar("Item")
Several = Annotated[
    tuple[Item, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
"""A list, or its only item."""


class TuningStep(View):
    images: Path
    encoder: str
    out: Path
    epochs: int = EPOCHS
    learning_rate: float | None = None
    slide_mpp: float | None = None


class EmbeddingStep(Value):
    inputs: Several[Path]
    encoder: str
    out: Path
    regions: Path | None = None
    tiles_from: Path | None = None
    precision: Precision | None = None
    colour: Colour = "raw"
    native_scale: bool = True
    drop_stages: int = Field(default=0, ge=0)
    turns: bool = False
    timeout: float = TIMEOUT_S
    slide_mpp: float | None = None


class OutlineStep(Value):
    folder: Path
    labels: dict[str, str] = Field(default_factory=dict)
    unmarked: str | None = None
    map_features: Path | None = None


class EvaluationStep(Value):
    methods: Several[str] = tuple(Request.methods)
    folds: int = Request.folds
    repeats: int = Field(default=Request.repeats, le=100)
    model: Path | None = None
    start_from: Path | None = None
    by: Several[str] = ()
    limited_labels: int | None = None
    sweep: bool = False
    paper: bool = False
    skip_missing: bool = False
    settings: dict[str, JsonValue] = Field(default_factory=dict)


class Study(Value):
    table: Path
    task: str | None = None
    features: Several[Path] = ()
    join: Several[Path] = ()
    out: Path
    seed: int = Field(default=0, ge=0, lt=2**31)
    layout: TableLayout = TableLayout()
    finetune: TuningStep | None = None
    embed: Annotated[
        tuple[EmbeddingStep, ...],
        BeforeValidator(lambda given: [given] if isinstance(given, dict) else given),
    ] = ()
    outlines: OutlineStep | None = None
    evaluate: EvaluationStep = EvaluationStep()
    flag: Goal = Goal()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.task or self.evaluate.model):
            raise ValueError("task is needed, unless [evaluate] gives a model")
        if not (self.features or self.embed):
            raise ValueError("give features, a folder of bags, or an [[embed]] step that makes one")
        return self

    @property
    def feature_folders(self) -> list[Path]:
        """Return the folders that are evaluated: `features`, or else those that the study embeds into."""
        return list(self.features or {step.out.resolve(): step.out for step in self.embed}.values())

    @property
    def own_encoders(self) -> list[Path]:
        """Return the encoder folders that the steps write, in their order."""
        tuned = [self.finetune.out] if self.finetune else []
        return [*tuned, *(step.out / ENCODER for step in self.embed)]


Part = TypeVar("Part", bound=Value)


def with_paths(part: Part, moved: Callable[[Path], Path]) -> Part:
    """Return a copy in which `moved` has replaced every path, at any depth."""

    def changed(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(changed, value))
        if isinstance(value, Value):
            return with_paths(value, moved)
        return moved(value) if isinstance(value, Path) else value

    return part.model_copy(update={name: changed(value) for name, value in part})
