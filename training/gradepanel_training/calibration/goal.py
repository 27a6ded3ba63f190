"""What the user wants of the flag."""

from typing import Any, Self

from pydantic import Field, model_validator

from gradepanel.bundles.manifest import Manifest
from gradepanel.tasks.task import Task
from gradepanel.triage.assessment import ErrorKind
from gradepanel.triage.policy import Promise
from gradepanel.values import Value
from gradepanel_training.errors import TrainingError

DEFAULT_REVIEW_SHARE = 0.3


class Goal(Value):
    """A review budget (the default), or a promise with `max_error`, `max_missed` or both."""

    review_share: float | None = Field(default=None, ge=0, le=1)
    max_error: float | None = Field(default=None, ge=1e-4, lt=1)
    errors: ErrorKind = "any"
    max_missed: float | None = Field(default=None, ge=1e-4, lt=1)
    boundary: str | None = None
    """Where `max_missed` counts. By default the task's first clinical boundary."""
    confidence: float = Field(default=0.9, ge=0.5, lt=1)
    coverage: float = Field(default=0.9, gt=0, lt=1)
    """The chance that a grade set holds a random pathologist's grade."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.review_share is not None and (self.max_error or self.max_missed):
            raise ValueError(
                "a promise sets the share that is reviewed, so give a budget or a promise, not both"
            )
        if self.boundary is not None and self.max_missed is None:
            raise ValueError("a boundary says where missed disease is counted, so it needs --max-missed")
        return self

    def with_defaults_from(self, manifest: Manifest) -> "Goal":
        """Fill this goal in from a model's policy.

        What is not stated stays as the model has it: a promise must not lapse unasked.

        A new budget or bound replaces the old one whole, with its kind of error and its confidence.
        """
        policy = manifest.policy
        kept: dict[str, Any] = {"coverage": manifest.calibration.set_coverage}
        if (self.review_share, self.max_error, self.max_missed) == (None, None, None):
            kept |= policy.promise.model_dump() if policy.promise else {"review_share": policy.review_share}
            kept["errors"] = policy.errors
        return Goal(**kept | self.model_dump(exclude_unset=True, exclude_none=True))

    def promise(self, task: Task) -> Promise | None:
        """Return the promise, or None for a budget. Raise if the task can't count what was asked for."""
        if self.errors == "boundary" and not task.boundaries:
            raise TrainingError(f"The task {task.name} has no clinical boundaries to count errors across.")
        if self.max_error is None and self.max_missed is None:
            return None
        return Promise(
            max_error=self.max_error,
            max_missed=self.max_missed,
            boundary=None if self.max_missed is None else self._boundary(task),
            confidence=self.confidence,
        )

    def _boundary(self, task: Task) -> str:
        if not task.ordered:
            raise TrainingError(
                f"The classes of {task.name} have no order, so no disease lies above a boundary."
            )
        named = self.boundary or next(iter(task.boundaries), "")
        index = task.answer(named)
        if index is None or not 0 < index < len(task.classes):
            choices = ", ".join(task.classes[1:])
            raise TrainingError(
                f"Say from which grade disease counts, with --boundary and one of: {choices}."
            )
        return task.classes[index]
