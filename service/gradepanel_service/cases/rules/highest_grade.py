"""The most severe of several cases' grades."""

from collections.abc import Sequence
from typing import Protocol


class Scale(Protocol):
    """A task, or what a review shows of one."""

    @property
    def classes(self) -> Sequence[str]: ...
    @property
    def ordinal(self) -> bool: ...


def highest_of(grades: Sequence[tuple[Scale, str]]) -> str | None:
    """Return the most severe grade, or None unless they all lie on one ordered scale."""
    orders = {
        tuple(scale.classes) if scale.ordinal and grade in scale.classes else None for scale, grade in grades
    }
    order = orders.pop() if len(orders) == 1 else None
    return max((grade for _, grade in grades), key=order.index) if order else None
