from dataclasses import replace

import krippendorff
import numpy as np
import pytest
from statsmodels.stats.inter_rater import fleiss_kappa
from tests.support.rated_cases import noisy_answers, ratings_of

from gradepanel.scoring.votes import count_votes
from gradepanel_training.agreement import intervals, lean_by_class
from gradepanel_training.agreement.intervals import Resamples
from gradepanel_training.ratings.report import agreement_report

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def width(interval):
    return interval.high - interval.low


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_a_resample_has_the_figures_of_the_table_that_it_stands_for(level):
    whole, patients = noisy_answers(90, 4), np.arange(90) // 3
    answers = np.where(np.random.default_rng(1).random(whole.shape) < 0.2, -1, whole)
    resamples = Resamples(patients)
    alphas = resamples.alpha(count_votes(answers, 6), level == "ordinal")
    pairs = resamples.pairwise_alpha(answers, 6, level == "ordinal")
    leans, kappas = np.array([*resamples.lean_by_class(answers, 6)]), resamples.kappa(count_votes(whole, 6))
    for draw in (0, 999):
        cases = np.repeat(np.arange(90), resamples._times[draw, resamples._groups].astype(int))
        drawn = np.where(answers >= 0, answers, np.nan)[cases].T
        for found, rows in ((alphas[draw], drawn), (pairs[draw, 3, 1], drawn[[1, 3]])):
            assert found == pytest.approx(krippendorff.alpha(rows, level_of_measurement=level))
        assert leans[:, draw] == pytest.approx(lean_by_class(answers[cases], 6))
        assert kappas[draw] == pytest.approx(fleiss_kappa(count_votes(whole[cases], 6)))


@pytest.mark.parametrize("patients", [60, 3000])
def test_a_leans_interval_is_as_wide_as_theory_says_also_for_patients_in_groups(patients):
    answers = noisy_answers(patients, 2)
    error = np.std(answers[:, 0] - answers[:, 1]) / np.sqrt(patients)
    rater = agreement_report(ratings_of(answers)).per_rater[0]
    assert width(rater.lean_interval) == pytest.approx(2 * 1.96 * error, rel=0.12)
    assert rater.lean_interval.low < rater.lean < rater.lean_interval.high


def test_twelve_equal_cores_of_a_patient_tell_no_more_than_one():
    answers = noisy_answers(40, 3)
    tables = [(answers, 1), (answers.repeat(12, axis=0), 12), (answers.repeat(12, axis=0), 1)]
    one, cores, strangers = (
        [
            *(report.alpha_nominal_interval, report.alpha_ordinal_interval, report.fleiss_kappa_interval),
            *(report.split_share_interval, report.unanimous_share_interval),
            *(report.per_rater[0].lean_interval, report.per_rater[0].mean_alpha_ordinal_interval),
            report.pairs[0].alpha_nominal_interval,
        ]
        for report in (agreement_report(ratings_of(table, cores=cores)) for table, cores in tables)
    )
    assert list(map(width, cores)) == pytest.approx(list(map(width, one)), rel=0.15)
    assert all(width(narrow) < width(wide) / 2.5 for narrow, wide in zip(strangers, cores, strict=True))


def test_a_rater_of_few_patients_has_figures_but_no_intervals():
    answers = noisy_answers(240, 3)
    answers[9 * 12 :, 2] = -1
    report = agreement_report(ratings_of(answers, cores=12))
    assert [pair.alpha_ordinal_interval is None for pair in report.pairs] == [False, True, True]
    assert [rater.lean_interval is None for rater in report.per_rater] == [False, False, True]
    assert {rater.mean_alpha_ordinal_interval for rater in report.per_rater} == {None}
    assert None not in [pair.alpha_ordinal for pair in report.pairs]


def test_raters_who_never_differed_are_not_promised_to_be_perfect():
    report = agreement_report(ratings_of(noisy_answers(20, 1).repeat(2, axis=1)))
    assert (report.alpha_ordinal, report.alpha_ordinal_interval) == (1, None)
    assert report.split_share_interval.high == pytest.approx(0.168, abs=0.001)


def test_a_case_with_one_rating_does_not_pass_for_a_consensus():
    report = agreement_report(ratings_of(np.array([[0, 1], [1, 1], [0, -1], [2, -1]])))
    assert (report.split_share, report.unanimous_share) == (0.5, 0.5)


def test_beyond_the_limit_only_the_pairs_lose_their_intervals():
    report = agreement_report(ratings_of(noisy_answers(30, intervals.MOST_PAIRED_RATERS + 1)))
    assert {pair.alpha_ordinal_interval for pair in report.pairs} == {None}
    assert report.alpha_ordinal_interval
    assert all(rater.lean_interval for rater in report.per_rater)


def test_vote_counts_give_the_overall_figures_and_none_about_a_rater():
    named = ratings_of(noisy_answers(40, 5))
    counted = agreement_report(replace(named, answers=np.sort(named.answers), named_raters=False))
    about_raters = {"raters": True, "per_rater": True, "pairs": True, "per_case": {"__all__": {"staple"}}}
    assert counted.model_dump(exclude=about_raters) == agreement_report(named).model_dump(
        exclude=about_raters
    )
    assert (counted.raters, counted.per_rater, counted.pairs) == (None, (), ())
    assert {case.staple for case in counted.per_case} == {None}
