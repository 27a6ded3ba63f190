"""Measuring how far a table's raters agree."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from gradepanel.cohorts.table import OUTSIDE
from gradepanel.scoring.shares import share_of
from gradepanel.scoring.votes import agreed_grade, count_votes, misses_consensus, plurality_grade
from gradepanel.values import Bools, Floats, Ints
from gradepanel_training import agreement
from gradepanel_training.agreement.difficulty import LEVELS
from gradepanel_training.agreement.figures import (
    AgreementReport,
    CaseFigures,
    Estimate,
    PairFigures,
    RaterFigures,
)
from gradepanel_training.agreement.intervals import (
    MOST_PAIRED_RATERS,
    MOST_RATERS_TIMES_ANSWERS,
    Interval,
    Resamples,
    interval_of,
)
from gradepanel_training.ratings.ratings import NOT_RATED, Ratings


def agreement_report(ratings: Ratings) -> AgreementReport:
    """Measure how far a table's raters agree.

    Nominal figures count abstention as an answer. Ordinal ones, which can't place it, leave it out.

    Vote counts are nobody's, so they give no figure that follows a rater from case to case.
    """
    task, counts, classes = ratings.task, ratings.counts, len(ratings.task.classes)
    resamples, kappa = Resamples(ratings.patient_numbers), agreement.fleiss_kappa(counts)
    alpha_ordinal = ordinal_interval = None
    if task.ordinal:
        alpha_ordinal = _defined(agreement.krippendorff_alpha(ratings.answers, classes, ordinal=True))
        ordinal_interval = interval_of(resamples.alpha(counts[:, :classes], ordinal=True))
    per_rater: Iterable[RaterFigures] = ()
    pairs: Iterable[PairFigures] = ()
    if ratings.named_raters:
        nominal, ordinal = (_PairAlphas(ratings, resamples, ordinal=each) for each in (False, True))
        per_rater, pairs = _per_rater(ratings, resamples, nominal, ordinal), _pairs(ratings, nominal, ordinal)
    unanimous, unanimous_interval = _share(ratings, np.count_nonzero(counts, axis=1) == 1)
    split, split_interval = _share(ratings, misses_consensus(counts, task))
    return AgreementReport(
        task=task.name,
        cases=len(ratings),
        patients=ratings.patient_count,
        raters=len(ratings.raters) if ratings.named_raters else None,
        ratings=int(counts.sum()),
        grades=_by_answer(ratings, counts.sum(axis=0)),
        alpha_nominal=_defined(agreement.krippendorff_alpha(ratings.answers, task.answers, ordinal=False)),
        alpha_nominal_interval=interval_of(resamples.alpha(counts, ordinal=False)),
        alpha_ordinal=alpha_ordinal,
        alpha_ordinal_interval=ordinal_interval,
        fleiss_kappa=kappa,
        fleiss_kappa_interval=None if kappa is None else interval_of(resamples.kappa(counts)),
        unanimous_share=unanimous,
        unanimous_share_interval=unanimous_interval,
        split_share=split,
        split_share_interval=split_interval,
        per_rater=tuple(per_rater),
        pairs=tuple(pairs),
        per_case=_per_case(ratings),
    )


class _PairAlphas:
    """Each pair's alpha on one scale, and each rater's mean of them."""

    def __init__(self, ratings: Ratings, resamples: Resamples, *, ordinal: bool) -> None:
        task, raters = ratings.task, len(ratings.raters)
        self.values = np.full((raters, raters), np.nan)
        self._draws: Floats | None = None
        if task.ordinal or not ordinal:
            table = ratings.answers, len(task.classes) if ordinal else task.answers, ordinal
            self.values = agreement.pairwise_alpha(*table)
            if raters <= MOST_PAIRED_RATERS and raters * task.answers <= MOST_RATERS_TIMES_ANSWERS:
                self._draws = resamples.pairwise_alpha(*table)

    def interval(self, first: int, second: int) -> Interval | None:
        return None if self._draws is None else interval_of(self._draws[:, first, second])

    def mean(self, rater: int) -> float | None:
        return None if np.isnan(self.values[rater]).all() else float(np.nanmean(self.values[rater]))

    def mean_interval(self, rater: int) -> Interval | None:
        """Return the interval of a rater's mean alpha.

        A mean has no interval if one of its pairs shares too few patients to be resampled.
        """
        if self._draws is None or self.mean(rater) is None:
            return None
        draws = np.ma.masked_invalid(self._draws[:, rater, np.isfinite(self.values[rater])])
        return interval_of(draws.mean(axis=1).filled(np.nan)) if draws.count(axis=0).all() else None


def _share(ratings: Ratings, hits: Bools) -> Estimate:
    """Return a share of the cases, with its interval.

    A case with one rating would pass for unanimous, so it is left out.
    """
    share = share_of(hits, ratings.counts.sum(axis=1) > 1, ratings.patient_numbers)
    return share.share, Interval(low=share.low, high=share.high) if share.of else None


def _per_rater(
    ratings: Ratings, resamples: Resamples, nominal: _PairAlphas, ordinal: _PairAlphas
) -> Iterator[RaterFigures]:
    task, steps = ratings.task, np.arange(len(ratings.task.classes))
    given = count_votes(ratings.answers.T, task.answers)
    by_class = agreement.lean_by_class(ratings.answers, len(steps))
    for at, draws in enumerate(resamples.lean_by_class(ratings.answers, len(steps))):
        yield RaterFigures(
            rater=ratings.raters[at],
            ratings=int(given[at].sum()),
            participation=given[at].sum() / len(ratings),
            grades=_by_answer(ratings, given[at]),
            mean_alpha_nominal=nominal.mean(at),
            mean_alpha_nominal_interval=nominal.mean_interval(at),
            mean_alpha_ordinal=ordinal.mean(at),
            mean_alpha_ordinal_interval=ordinal.mean_interval(at),
            lean=_defined(by_class[at] @ steps) if task.ordinal else None,
            lean_interval=interval_of(draws @ steps) if task.ordinal else None,
            lean_by_grade=dict(zip(task.classes, map(_defined, by_class[at]), strict=True)),
            lean_by_grade_interval=dict(zip(task.classes, map(interval_of, draws.T), strict=True)),
        )


def _pairs(ratings: Ratings, nominal: _PairAlphas, ordinal: _PairAlphas) -> Iterator[PairFigures]:
    rated = (ratings.answers != NOT_RATED).astype(float)
    shared = rated.T @ rated
    return (
        PairFigures(
            raters=(ratings.raters[pair[0]], ratings.raters[pair[1]]),
            cases=int(shared[pair]),
            alpha_nominal=_defined(nominal.values[pair]),
            alpha_nominal_interval=nominal.interval(*pair),
            alpha_ordinal=_defined(ordinal.values[pair]),
            alpha_ordinal_interval=ordinal.interval(*pair),
        )
        for pair in combinations(range(len(ratings.raters)), 2)
        if shared[pair]
    )


def _per_case(ratings: Ratings) -> tuple[CaseFigures, ...]:
    difficulty = agreement.case_difficulty(ratings.counts, ratings.consensus)
    levels = agreement.difficulty_levels(difficulty)
    stated = np.full(len(ratings), NOT_RATED) if ratings.consensus is None else ratings.consensus
    majority = plurality_grade(ratings.counts, ratings.task)
    agreed = agreed_grade(ratings.counts, ratings.task)
    staple = np.full(len(ratings), NOT_RATED)
    if ratings.named_raters:
        staple = agreement.staple_grade(ratings.answers, len(ratings.task.classes))
    names = {len(ratings.task.classes): OUTSIDE} | dict(enumerate(ratings.answer_names))
    return tuple(
        CaseFigures(
            case=name,
            votes=_by_answer(ratings, ratings.counts[at]),
            difficulty=difficulty[at],
            difficulty_level=LEVELS[levels[at]],
            consensus=names.get(stated[at]),
            majority=names.get(majority[at]),
            agreed=names.get(agreed[at]),
            staple=names.get(staple[at]),
        )
        for at, name in enumerate(ratings.cases)
    )


def _by_answer(ratings: Ratings, counts: Ints) -> dict[str, int]:
    return dict(zip(ratings.answer_names, counts.tolist(), strict=True))


def _defined(figure: float) -> float | None:
    return None if np.isnan(figure) else float(figure)
