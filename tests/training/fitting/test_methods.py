from dataclasses import replace

import h5py
import numpy as np
import pytest
from tests.support.cohorts import QUICK, ratings_of, simulated_cohort

from gradepanel.scoring.divergence import kl_by_case
from gradepanel_training.cohorts.cohort import load_cohort
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting import targets
from gradepanel_training.fitting.fitter import Fitter
from gradepanel_training.fitting.fold_models import fit_method
from gradepanel_training.fitting.plans import CANDIDATES, plan_fits
from gradepanel_training.fitting.settings import settings_for
from gradepanel_training.ratings.splits import patient_folds
from gradepanel_training.scoring.opinions import mean_grade_distribution


@pytest.fixture(scope="module")
def fitter(tmp_path_factory):
    return Fitter(simulated_cohort(tmp_path_factory.mktemp("cohort"), cases=200), changes=QUICK)


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return simulated_cohort(tmp_path_factory.mktemp("fresh"), cases=80, seed=1)


def kl(model, cohort):
    distribution = mean_grade_distribution(model.deciding(model.opinions(cohort)), 6)
    return kl_by_case(cohort.ratings.counts, distribution).mean()


@pytest.mark.parametrize("method", ["majority", "consensus", "hod", "panel", "ldm", "cldm", "auto"])
def test_every_method_beats_the_class_frequencies_on_fresh_patients(fitter, fresh, method):
    assert kl(fitter.fit(method), fresh) < 0.8 * kl(fitter.fit("prior"), fresh)


def test_a_seed_repeats_a_model_and_another_does_not(fitter):
    again, other = (Fitter(fitter.cohort, seed, changes=QUICK).fit("ldm") for seed in (0, 1))
    assert np.array_equal(again.out_of_fold, fitter.fit("ldm").out_of_fold)
    assert not np.allclose(other.out_of_fold, again.out_of_fold)


def test_an_out_of_fold_prediction_comes_from_the_model_that_held_the_case_out(fitter):
    model, folds = fitter.fit("hod"), patient_folds(fitter.cohort.ratings, 2, 0)
    own = model.opinions(fitter.cohort)[np.arange(len(folds)), folds]
    assert model.out_of_fold[:, 0] == pytest.approx(own, abs=1e-5)


def test_training_stops_early_once_the_held_out_loss_rises(fitter):
    model = fitter.fit("majority", {"epochs": 10_000, "patience": 3, "learning_rate": 0.05})
    assert max(model.epochs) < 100


def test_auto_reports_every_candidate_and_never_takes_one_worse_than_its_first(fitter):
    model = fitter.fit("auto")
    assert list(model.candidates) == list(CANDIDATES)
    assert model.candidates[model.chosen] <= model.candidates["hod"]


def test_auto_leaves_a_first_candidate_that_is_clearly_worse(fitter, monkeypatch):
    monkeypatch.setitem(CANDIDATES, "hod", ("hod", {"learning_rate": 1e-7}))
    assert fitter.fit("auto").chosen != "hod"


def test_auto_tries_only_single_networks_for_a_lone_rater(fitter):
    table = fitter.cohort.table
    alone = replace(
        fitter.cohort, table=replace(table, raters=table.raters[:1], answers=table.answers[:, :1])
    )
    assert {label[:3] for label in Fitter(alone, changes=QUICK).fit("auto").candidates} == {"hod"}


@pytest.mark.parametrize("taught", [targets.histogram, targets.majority, targets.consensus])
def test_six_abstentions_and_four_grades_are_not_taught_as_a_clear_case(taught):
    assert taught(ratings_of([[3] * 6 + [0] * 4], "barrett"))[0, 0] == pytest.approx([0.4, 0, 0, 0.6])


def test_targets_follow_each_methods_definition():
    ratings = ratings_of([[0, 0, 1, 1], [2, 2, 2, -1]], "budding", consensus=np.array([1, -1]))
    assert targets.majority(ratings)[:, 0].tolist() == [[0.5, 0.5, 0], [0, 0, 1]]
    assert targets.consensus(ratings)[:, 0].tolist() == [[0, 1, 0], [0, 0, 1]]
    assert targets.own_grades(ratings)[:, 3].tolist() == [[0, 1, 0], [0, 0, 0]]


def test_the_papers_settings_can_be_selected(fitter):
    ldm, panel = (settings_for(method, fitter.cohort.ratings.task, paper=True) for method in ("ldm", "panel"))
    assert (ldm.bag_tiles, ldm.width, ldm.dropout, ldm.support, ldm.beta) == (128, None, 0.5, 16, 1e-3)
    assert (panel.layers, panel.attention_units, panel.learning_rate, panel.weight_decay) == (
        1,
        16,
        1e-5,
        1e-5,
    )
    assert Fitter(fitter.cohort, paper=True, changes={"epochs": 2}).fit("cldm").out_of_fold.shape == (
        200,
        64,
        6,
    )


@pytest.mark.parametrize(
    ("changes", "cause"), [({"lr": 1}, "No setting 'lr'"), ({"fold_models": 1}, "fold_models")]
)
def test_a_bad_setting_is_named(fitter, changes, cause):
    with pytest.raises(TrainingError, match=cause):
        fitter.fit("hod", changes)


def test_the_panel_papers_settings_learn_from_features_that_barely_vary(tmp_path):
    """As in a real set whose features lie within 0.05 of 0.8, and where 13 epochs gain next to nothing."""
    random = np.random.default_rng(0)
    grades = np.arange(60) % 2
    ratings = ratings_of(np.repeat(grades[:, None], 2, axis=1), "budding")
    for case, grade in zip(ratings.cases, grades, strict=True):
        with h5py.File(tmp_path / f"{case}.h5", "w") as file:
            file["features"] = (0.8 + 0.01 * (grade + random.normal(size=(1, 512)))).astype(np.float32)
            file["coords"] = np.zeros((1, 2), int)
    settings = settings_for("panel", ratings.task, paper=True, changes={"fold_models": 2, "epochs": 300})
    model = fit_method("panel", load_cohort(ratings, tmp_path), settings, None)
    assert -np.log(model.out_of_fold[np.arange(60), :, grades]).mean() < 0.7 * np.log(2)


def test_a_low_learning_rate_is_not_stopped_before_it_can_gain(fitter):
    changes = {"fold_models": 2, "epochs": 60, "learning_rate": 2e-6, "layers": 1}
    settings = settings_for("hod", fitter.cohort.ratings.task, changes=changes)
    model = fit_method("hod", fitter.cohort.subset(np.arange(60)), settings, None)
    assert max(model.epochs) > settings.patience


def planned(method, ratings):
    return {name for name, _ in plan_fits(method, ratings, paper=False, changes={}, shape={}).values()}


def test_vote_counts_train_no_method_that_needs_to_know_the_raters(fitter):
    counted = replace(fitter.cohort.ratings, named_raters=False)
    assert planned("auto", fitter.cohort.ratings) == {"hod", "ldm", "panel"}
    assert planned("auto", counted) == {"hod"}
    for method in ("panel", "ldm", "cldm"):
        with pytest.raises(TrainingError, match="vote counts names no rater"):
            Fitter(replace(fitter.cohort, table=counted)).fold_count(method)


def test_where_no_rater_is_named_none_outweighs_the_others_in_the_consensus():
    """The first two columns always agree, and the other three are noise."""
    random = np.random.default_rng(0)
    answers = np.hstack(
        [np.repeat(random.integers(3, size=(300, 1)), 2, 1), random.integers(3, size=(300, 3))]
    )
    answers[0] = [0, 0, 1, 1, 1]
    named, counted = (ratings_of(answers, "budding", named_raters=each) for each in (True, False))
    assert [targets.consensus(each)[0, 0].argmax() for each in (named, counted)] == [0, 1]


def test_auto_leaves_latent_doctors_out_where_each_rater_graded_one_case():
    crowd = ratings_of(np.where(np.arange(20) // 2 == np.arange(10)[:, None], 1, -1))
    assert planned("auto", crowd) == {"hod", "panel"}
    with pytest.raises(TrainingError, match="several graded cases each"):
        planned("ldm", crowd)
