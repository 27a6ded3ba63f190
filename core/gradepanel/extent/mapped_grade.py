"""The grades of a slide task that a map of its patterns allows."""

import numpy as np

from gradepanel.extent.measurement import score_of
from gradepanel.maps.pattern_map import PatternMap
from gradepanel.tasks.task import Task


def mapped_grades(patterns: PatternMap | None, task: Task) -> tuple[int, int]:
    """Return the lowest and the highest such grade. A map that can't tell allows them all."""
    last = len(task.classes) - 1
    if patterns is None or not patterns.measures:
        return 0, last
    if not (areas := patterns.areas(patterns.shares)).any():
        return 0, 0
    if "shares" in patterns.measures and patterns.task.classes == task.classes and task.ordered:
        worst = int(np.flatnonzero(areas)[-1]) + 1
        return worst, worst
    grade = task.answer(score) if (score := score_of(patterns)) else None
    return (1, last) if grade is None else (grade, grade)
