"""The class of each of a lesion's glands: in truth, and as a rater who gave the slide a grade sees it.

The classes are those of the task's map, so Gleason patterns for a task of grade groups.
"""

import numpy as np

from gradepanel.tasks.gleason_notation import GROUPS
from gradepanel.tasks.task import Task
from gradepanel.values import Floats, Ints
from gradepanel_training.simulation.cases import Case
from gradepanel_training.simulation.layout import severities_of
from gradepanel_training.simulation.lesion import Lesion
from gradepanel_training.simulation.raters import Rater

_SHARES_BY_GROUP = {
    1: ((0, 0), (0, 0)),
    2: ((0.1, 0.42), (0, 0)),
    3: ((0.58, 0.9), (0, 0)),
    4: ((1, 1), (0, 0)),
    5: ((1, 1), (0.1, 1)),
}
"""The least and the most of a tumour that is pattern 4 or above, and that is pattern 5."""
_LEAST_OF_OWN_GRADE = 0.3
_PULL_OF_NEIGHBOURS = 0.3


def true_classes(task: Task, case: Case, lesion: Lesion) -> Ints:
    """Return each gland's class. A mimic's is the first."""
    classes = len(task.classes)
    if case.severity < 1 or not (task.ordinal or task.has_grade_groups):
        return np.full(len(lesion.stages), int(max(case.severity, 0)))
    if task.has_grade_groups and lesion.patterns is not None:
        return lesion.patterns - 2
    return np.asarray(np.clip(severities_of(lesion.stages, classes), 1, classes - 1), int)


def rated_classes(task: Task, rater: Rater, grade: int, lesion: Lesion, errors: Floats) -> Ints:
    """Return each gland's class for a rater whose `errors` add to how bad each looks.

    Where that would contradict their grade, the glands nearest to the line change class until it does not.
    """
    classes = len(task.classes)
    if not grade or not (task.ordinal or task.has_grade_groups):
        return np.full(len(errors), grade)
    if task.has_grade_groups:
        looks, thresholds = _pattern_scores(lesion), np.array([3.5, 4.5]) - rater.lean
        allowed = _pattern_shares(task, grade)
    else:
        looks, thresholds = severities_of(lesion.stages, classes), rater.thresholds[1:grade]
        allowed = np.array([(_LEAST_OF_OWN_GRADE, 1)] * len(thresholds))
    looks = looks + errors
    worst_first = np.argsort(-looks)
    taken = np.append(0, np.cumsum(lesion.shares[worst_first]))
    found = np.ones(len(errors), np.int64)
    for threshold, (least, most) in zip(thresholds, allowed, strict=True):
        # Glands are whole, so the share that is nearest to the wish may lie outside what is allowed.
        beyond = abs(taken - np.clip(taken, least, most)) + ((taken == 0) & (least > 0))
        wish = lesion.shares[looks >= threshold].sum()
        found[worst_first[: np.argmin(abs(taken - wish) + 100 * beyond)]] += 1
    return found


def _pattern_scores(lesion: Lesion) -> Floats:
    """Return each gland's pattern as a real number. Near a half, raters part ways.

    Small glands near 4 as their stage rises, and sieves lie between 3 and 5 by theirs.
    """
    stages, patterns = lesion.stages, lesion.patterns
    if patterns is None or lesion.patterns_around is None:
        return np.asarray(np.interp(stages, [1, 2.5, 3.5, 4.8, 5.8, 6.6], [2.8, 3, 3.95, 4.05, 5, 5.2]))
    by_pattern = [
        np.interp(stages, [1.5, 4.1], [3.12, 3.35]),
        np.interp(stages, [1.8, 6.1], [3.8, 4.3]),
        np.interp(stages, [4.5, 6.6], [4.7, 5]),
    ]
    pull = _PULL_OF_NEIGHBOURS * (lesion.patterns_around - patterns)
    return np.asarray(np.choose(patterns - 3, by_pattern) + pull)


def _pattern_shares(task: Task, grade: int) -> Floats:
    """Return the shares that a class allows. It may stand for several grade groups, or name none."""
    named = [shares for group, shares in _SHARES_BY_GROUP.items() if task.answer(GROUPS[group]) == grade]
    shares = np.array(named or list(_SHARES_BY_GROUP.values()), float)
    return np.column_stack([shares[..., 0].min(axis=0), shares[..., 1].max(axis=0)])
