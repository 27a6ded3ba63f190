"""What a model said of cases that it never saw, pooled over folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from gradepanel.scoring.votes import count_votes, plurality_grade
from gradepanel.triage.policy import Policy
from gradepanel.values import Bools, Floats, Ints
from gradepanel_training.calibration.predictions import Predictions
from gradepanel_training.calibration.triage import Triage
from gradepanel_training.evaluation.latent_map import LatentMap
from gradepanel_training.fitting.panels import VirtualRater
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.scoring.scored_cases import ScoredCases, score_cases

OPINIONS_KEPT = 5
_ARRAYS = [each.name for each in fields(ScoredCases) if each.name != "ratings"]


@dataclass(frozen=True, eq=False)
class Fit:
    """What one training run leaves to report, beside its predictions."""

    policies: tuple[Policy, ...]
    chosen: str | None = None
    virtual_raters: Sequence[VirtualRater] = ()
    panels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    latent_map: LatentMap | None = None


@dataclass(frozen=True, eq=False)
class HeldOut:
    cases: Ints
    """Indices into the cohort."""
    folds: Ints
    scored: ScoredCases
    opinions: Floats
    """cases × `OPINIONS_KEPT` × classes, calibrated. NaN where a model has fewer."""
    members_grade: Ints
    """The plurality of the real raters whom a virtual panel imitates. Negative where there is none."""


def hold_out(
    cases: Ints, fold: int, predictions: Predictions, triage: Triage, members: Sequence[str] = ()
) -> HeldOut:
    ratings, task = predictions.ratings, predictions.ratings.task
    first = predictions.assessed(triage.calibration).opinions[:, :OPINIONS_KEPT]
    opinions = np.pad(first, [(0, 0), (0, OPINIONS_KEPT - first.shape[1]), (0, 0)], constant_values=np.nan)
    votes = count_votes(ratings.answers[:, [name in members for name in ratings.raters]], task.answers)
    folds = np.full(len(cases), fold)
    return HeldOut(cases, folds, score_cases(predictions, triage), opinions, plurality_grade(votes, task))


def pool_folds(parts: Sequence[HeldOut], ratings: Ratings) -> HeldOut:
    """Join the folds in the order of the cohort, whose `ratings` these are, so that methods and repeats pair
    row by row.
    """
    order = np.argsort(np.concatenate([part.cases for part in parts]))
    cases, folds, opinions, members_grade = (
        np.concatenate([getattr(part, name) for part in parts])[order]
        for name in ("cases", "folds", "opinions", "members_grade")
    )
    arrays = {name: np.concatenate([getattr(part.scored, name) for part in parts])[order] for name in _ARRAYS}
    return HeldOut(cases, folds, ScoredCases(ratings.subset(cases), **arrays), opinions, members_grade)


def some_of(scored: ScoredCases, cases: Ints | Bools) -> ScoredCases:
    arrays = {name: getattr(scored, name)[cases] for name in _ARRAYS}
    return replace(scored, ratings=scored.ratings.subset(cases), **arrays)


@dataclass(frozen=True, eq=False)
class Row:
    """Everything that one variant produced."""

    repeats: Sequence[HeldOut]
    fits: Sequence[Fit]

    @property
    def scored(self) -> list[ScoredCases]:
        return [repeat.scored for repeat in self.repeats]
