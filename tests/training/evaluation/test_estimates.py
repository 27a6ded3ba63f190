from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import ratings_of

from gradepanel_training.evaluation.comparisons import compare_with_baseline, holm_adjust
from gradepanel_training.evaluation.estimates import estimate
from gradepanel_training.evaluation.held_out_predictions import HeldOut, Row, some_of
from gradepanel_training.scoring.figures import figures, weighted_figures
from gradepanel_training.scoring.scored_cases import ScoredCases

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.dirichlet(np.full(6, 0.3), 90)
RATINGS = ratings_of([RANDOM.choice(6, 5, p=shares) for shares in TRUTH])
STAPLE = RATINGS.answers[:, 0]


def scored(knowledge, seed=1):
    random = np.random.default_rng(seed)
    distribution = knowledge * TRUTH + (1 - knowledge) * random.dirichlet(np.ones(6), 90)
    chances = random.random((4, 90))
    unfamiliar = chances[2] < 0.1
    return ScoredCases(
        RATINGS,
        distribution,
        uncalibrated=distribution,
        agreement=chances[0],
        split_probability=chances[1],
        grade_set=distribution > 0.1,
        doubt=chances[3],
        unfamiliar=unfamiliar,
        always_flagged=unfamiliar,
        flagged=chances[2] < 0.3,
    )


def row(*repeats):
    return Row([HeldOut(None, None, each, None, None) for each in repeats], [])


def width(figure):
    return figure.high - figure.low


def test_a_weighting_gives_the_figures_of_the_resample_that_it_stands_for():
    drawn = np.random.default_rng(2).integers(0, 90, 90)
    weighted = weighted_figures(scored(0.7), np.bincount(drawn, minlength=90)[None] * 1.0, "any")
    plain = figures(some_of(scored(0.7), drawn))
    del plain["auc"]  # Which cases are hard is settled before resampling.
    assert {key: weighted[key][0] for key in plain} == pytest.approx(plain)


def test_neither_repeats_nor_copies_of_a_patients_case_narrow_an_interval():
    once = estimate([scored(0.7)], STAPLE, "any", 0)["kl"]
    copies = np.repeat(np.arange(90), 3)
    assert once.low < once.mean < once.high
    assert width(estimate([scored(0.7)] * 2, STAPLE, "any", 0)["kl"]) == pytest.approx(width(once))
    assert width(estimate([some_of(scored(0.7), copies)], STAPLE[copies], "any", 0)["kl"]) == pytest.approx(
        width(once)
    )


def test_seeing_no_error_does_not_rule_errors_out():
    model = scored(0.9)
    careful = replace(model, flagged=model.grade != RATINGS.reference, unfamiliar=np.zeros(90, bool))
    estimates = estimate([careful], STAPLE, "any", 0)
    assert estimates["cleared_error"].mean == 0
    assert estimates["cleared_error"].high == pytest.approx(1 - 0.025 ** (1 / (~careful.flagged).sum()))
    assert estimates["unfamiliar"].mean == 0
    assert estimates["unfamiliar"].high == pytest.approx(1 - 0.025 ** (1 / 90))


def test_holm_steps_down_and_keeps_the_order():
    assert holm_adjust([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_a_gain_is_the_difference_between_the_figures_and_only_a_real_one_is_significant():
    models = {"majority": scored(0.3), "hod": scored(0.95), "ldm": scored(0.3, seed=5)}
    tests = compare_with_baseline({name: row(model) for name, model in models.items()}, "majority", 0)
    ours, theirs = figures(models["hod"]), figures(models["majority"])
    for key, sign in {"kl": -1, "spearman": 1, "auc": 1}.items():
        assert tests["hod"][key].gain == pytest.approx(sign * (ours[key] - theirs[key]))
    assert tests["hod"]["kl"].p_holm == pytest.approx(2 * tests["hod"]["kl"].p)
    assert tests["hod"]["kl"].significant
    assert not tests["ldm"]["kl"].significant
