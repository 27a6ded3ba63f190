"""Simulated pathologists, each with their own thresholds, noise and gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gradepanel.tasks.task import Task
from gradepanel.values import Floats, Ints
from gradepanel_training.simulation.cases import Case
from gradepanel_training.simulation.streams import Stream, world_rng

NOT_RATED = -1

_LEAN_SD = 0.17
_THRESHOLD_SD = 0.12
_NOISE = 0.1
_SMALL_FOCUS_NOISE = 5.5
_OVERSIGHT = 0.3
_NOMINAL_SCALE = 0.8
_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Rater:
    name: str
    lean: float
    """The lean in grades.

    A strict rater's is positive: they grade the same slide higher than a lenient one.
    """
    thresholds: Floats
    """In an ordinal task, the severities from which they give the second class, the third, and so on."""
    preferences: Floats
    """In a nominal task, the head start that they give each class."""
    noise: float
    oversight: float
    """The chance that they overlook a small focus."""
    caution: float
    """The chance that they abstain on the most doubtful of cases, if the task lets them."""
    participation: float


def draw_raters(task: Task, raters: int = 20) -> list[Rater]:
    """Draw the first `raters` pathologists of the world, who are the same for every cohort."""
    return [_rater(index, len(task.classes)) for index in range(raters)]


def _rater(index: int, classes: int) -> Rater:
    rng = world_rng(Stream.RATER, index)
    # Evenly spread, not drawn, so that even a handful of raters holds a strict and a lenient one.
    lean = _LEAN_SD * 12**0.5 * ((0.5 + index * _GOLDEN_RATIO) % 1 - 0.5)
    noise, oversight, caution, absence = rng.random(4).tolist()
    quirks = rng.normal(0, _THRESHOLD_SD, classes)
    return Rater(
        name=f"rater_{index + 1:02d}",
        lean=lean,
        thresholds=np.sort(np.arange(1, classes) - lean + quirks[1:]),
        preferences=quirks,
        noise=_NOISE * (0.6 + 0.8 * noise),
        oversight=2 * _OVERSIGHT * oversight,
        caution=0.2 + 0.6 * caution,
        # The first rater sees everything, so that no case goes unrated.
        participation=1 - 0.8 * absence**2 if index else 1.0,
    )


def draw_grades(task: Task, cases: Sequence[Case], raters: Sequence[Rater], *, gaps: bool = True) -> Ints:
    """Draw cases × raters: a class's index, `len(task.classes)` for an abstention, or `NOT_RATED`."""
    classes = len(task.classes)
    thresholds, preferences = (
        np.stack([rater.thresholds for rater in raters]),
        np.stack([rater.preferences for rater in raters]),
    )
    noise, oversight, caution, participation = np.array(
        [(rater.noise, rater.oversight, rater.caution, rater.participation) for rater in raters]
    ).T
    grades = np.empty((len(cases), len(raters)), np.int64)
    for row, case in zip(grades, cases, strict=True):
        # A row a rater, so that adding raters changes nobody's grades.
        chances = case.rng(Stream.RATINGS).uniform(1e-9, 1, (len(raters), 3 + classes))
        present, careless, hesitant = chances[:, :3].T
        errors = np.log(chances[:, 3:] / (1 - chances[:, 3:])) * noise[:, None] * _difficulty(case)
        if task.ordinal:
            row[:] = ((case.severity + errors[:, :1]) >= thresholds).sum(axis=1)
            row[(careless < oversight) & (case.severity > 1) & case.is_small_focus] = 0
        else:
            row[:] = (_mixture(case, classes) + _NOMINAL_SCALE * (preferences + errors)).argmax(axis=1)
        if task.abstentions:
            row[hesitant < caution * _doubt(task, case)] = classes
        if gaps:
            row[present >= participation] = NOT_RATED
    return grades


def consensus_grade(task: Task, case: Case, grades: Ints) -> int:
    """Return the class that enough raters gave. Failing that, a meeting picks the best of those proposed."""
    classes = len(task.classes)
    votes = np.bincount(grades[grades != NOT_RATED], minlength=classes + 1)
    if votes[:classes].max() >= task.consensus * votes.sum():
        return int(votes[:classes].argmax())
    proposed = np.flatnonzero(votes[:classes]) if votes[:classes].any() else np.arange(classes)
    merit = -abs(np.arange(classes) + 0.5 - case.severity) if task.ordinal else _mixture(case, classes)
    # A meeting looks at the slide again, and is also swayed by numbers.
    return int(proposed[(merit + votes[:classes] / votes.sum())[proposed].argmax()])


def _difficulty(case: Case) -> float:
    """Return what multiplies a rater's noise. All of it shows on the slide."""
    return (_SMALL_FOCUS_NOISE if case.is_small_focus else 1.0) * (1 + 0.8 * case.inflammation)


def _doubt(task: Task, case: Case) -> float:
    """Return a case's doubt, from 0 to 1: highest at the edge of disease, which inflammation makes wider."""
    if not task.ordinal:
        return min(1.0, (2 * case.rival_share) ** 3 + 0.4 * case.inflammation**2)
    width = 0.2 + 0.6 * case.inflammation
    return float(np.exp(-0.5 * ((case.severity - 1) / width) ** 2))


def _mixture(case: Case, classes: int) -> Floats:
    shares = np.zeros(classes)
    shares[int(case.severity)] = 1 - case.rival_share
    shares[case.rival] += case.rival_share
    return shares
