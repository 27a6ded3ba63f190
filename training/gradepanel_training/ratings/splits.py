"""The one place where cases are divided. A patient's cases always stay together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gradepanel.values import Ints
from gradepanel_training.agreement import case_difficulty, difficulty_levels
from gradepanel_training.agreement.difficulty import LEVELS
from gradepanel_training.ratings.ratings import NOT_RATED, Ratings, RatingsError, fingerprint
from gradepanel_training.ratings.wording import counted

SHARES = {"train": 0.6, "calibration": 0.2, "test": 0.2}
SITE_SHARES = {"train": 0.25, "calibration": 0.55, "test": 0.2}
"""For calibrating a finished model, where the train split fits only a few numbers."""


@dataclass(frozen=True, eq=False)
class Splits:
    """Indices of cases, ascending. A table's own `split` column may leave any of them empty."""

    train: Ints
    calibration: Ints
    test: Ints


def assign_splits(ratings: Ratings, seed: int, shares: Mapping[str, float] = SHARES) -> Splits:
    """The table's own splits, or else `shares` of the patients, stratified by reference grade."""
    if ratings.splits is not None:
        _refuse_divided_patients(ratings, ratings.splits)
        return Splits(*(np.flatnonzero([split == name for split in ratings.splits]) for name in SHARES))
    patients = _patients(ratings, len(SHARES), "Training, calibration and test splits")
    strata = np.column_stack([np.zeros(len(ratings), dtype=int), ratings.reference + 1])
    parts = _deal(patients, strata, [1, 2], [shares[name] for name in SHARES], seed)
    return Splits(*(np.flatnonzero(parts == part) for part in range(len(SHARES))))


def patient_folds(ratings: Ratings, folds: int, seed: int) -> Ints:
    """Each case's fold, balanced by size, grade and difficulty, and by difficulty within each rater's cases.

    Grove et al. draw folds for each rater apart. Here all raters share them, so that no rater's network
    trains on a patient whom another's holds out.
    """
    if folds < 2:
        raise RatingsError(f"Cross-validation needs at least 2 folds, not {folds}.")
    patients = _patients(ratings, folds, f"{folds} folds")
    level = difficulty_levels(case_difficulty(ratings.counts, ratings.consensus))
    grade = ratings.reference + 1
    rated = ratings.answers != NOT_RATED
    overall = [np.zeros_like(level), grade, level, grade * len(LEVELS) + level]
    strata = np.column_stack([*overall, np.where(rated, 0, -1), np.where(rated, level[:, None], -1)])
    per_rater = 2 / max(rated.sum(axis=1).mean(), 1)
    return _deal(patients, strata, [2, 2, 1, 1] + [per_rater] * 2 * rated.shape[1], [1 / folds] * folds, seed)


def _patients(ratings: Ratings, needed: int, purpose: str) -> list[list[int]]:
    """Each patient's cases, in an order that does not depend on the table's."""
    cases: dict[str, list[int]] = {}
    for case, patient in enumerate(ratings.patients):
        cases.setdefault(fingerprint(patient), []).append(case)
    if len(cases) < needed:
        raise RatingsError(
            f"{purpose} need at least {needed} patients, but these cases come from "
            f"{counted(len(cases), 'patient')}. Add patients, or check the patient column."
        )
    return [cases[key] for key in sorted(cases)]


def _deal(
    patients: list[list[int]], strata: Ints, weights: Sequence[float], shares: Sequence[float], seed: int
) -> Ints:
    """Give each patient, largest first, to the part that is shortest of their kind of case.

    A column of `strata` is one way to class the cases (negative: in no class), and has a weight. Each step
    adds the least to Σ weight × load² / share, which is lowest when every part has its share of every class.
    """
    random = np.random.default_rng(seed)
    order = sorted(random.permutation(len(patients)), key=lambda patient: -len(patients[patient]))
    width = int(strata.max()) + 1
    offsets, weight = np.arange(strata.shape[1]) * width, np.repeat(weights, width)
    loads = np.zeros((len(shares), len(weight)))
    parts = np.empty(len(strata), dtype=np.int64)
    empty = np.ones(len(shares), dtype=bool)
    for dealt, patient in enumerate(order):
        own = strata[patients[patient]]
        classes, sizes = np.unique((own + offsets)[own >= 0], return_counts=True)
        cost = (loads[:, classes] + sizes / 2) @ (weight[classes] * sizes) / shares
        # The seed breaks ties, which rounding would otherwise break by the order of the raters.
        cost *= 1 + 1e-9 * random.random(len(shares))
        if len(order) - dealt == empty.sum():
            cost[~empty] = np.inf
        part = cost.argmin()
        loads[part, classes] += sizes
        parts[patients[patient]], empty[part] = part, False
    return parts


def _refuse_divided_patients(ratings: Ratings, splits: tuple[str, ...]) -> None:
    first_cases: dict[str, int] = {}
    for case, patient in enumerate(ratings.patients):
        first = first_cases.setdefault(fingerprint(patient), case)
        if splits[first] != splits[case]:
            raise RatingsError(
                f"Patient {patient!r} has case {ratings.locate(first)} in {splits[first]} and case "
                f"{ratings.locate(case)} in {splits[case]}. Put all of a patient's cases in one split."
            )
