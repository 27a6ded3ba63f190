"""A slide's µm per pixel: believed or refused, never guessed."""

from dataclasses import dataclass
from typing import Literal

from gradepanel.reasons import NotGradable

# Wider than any scanner, and short of what image editors write: 300 dpi is 84.7 µm/px, 72 dpi is 352.8.
BELIEVABLE_MPP = (0.05, 40.0)
MAX_ANISOTROPY = 1.5
MAX_ENLARGEMENT = 1.25


@dataclass(frozen=True)
class Scale:
    x: float
    y: float
    source: Literal["file", "given"]

    @property
    def mpp(self) -> float:
        return (self.x + self.y) / 2


def believed_scale(stated: tuple[float, float] | None, given: float | None) -> Scale:
    """A given value wins over the file's."""
    low, high = BELIEVABLE_MPP
    if given is not None:
        if not low <= given <= high:
            raise NotGradable(
                "unknown_scale",
                f"The given slide_mpp, {given:g} µm/px, is not believable. "
                f"Give one from {low:g} to {high:g}; most scans are near 0.25 or 0.5.",
            )
        return Scale(given, given, "given")
    mend = "Give the scanner's µm per pixel as slide_mpp."
    if stated is None:
        raise NotGradable("unknown_scale", f"The slide does not state its scale. {mend}")
    x, y = stated
    if not (low <= x <= high and low <= y <= high and max(x / y, y / x) <= MAX_ANISOTROPY):
        raise NotGradable(
            "unknown_scale", f"The slide's stated scale, {x:.3g} × {y:.3g} µm/px, is not believable. {mend}"
        )
    return Scale(x, y, "file")


def require_fine_enough(scale: Scale, task_mpp: float) -> None:
    coarsest, limit = max(scale.x, scale.y), task_mpp * MAX_ENLARGEMENT
    if coarsest > limit:
        raise NotGradable(
            "too_coarse",
            f"The image has {coarsest:.3g} µm/px at best, and the task needs {task_mpp:g}. "
            "Send the full-resolution scan.",
            coarsest,
            limit,
        )
