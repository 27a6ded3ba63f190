from dataclasses import replace

import numpy as np

from gradepanel_training.evaluation.variants import limit_labels
from gradepanel_training.exposure import Exposure
from gradepanel_training.fitting import fitter
from gradepanel_training.fitting.plans import CANDIDATES


def first(results, name="hod", section="methods"):
    return results.section(section)[name].scored[0]


def test_the_test_splits_ratings_change_nothing_that_is_said_of_it(cohort, experiment):
    table = cohort.table
    splits = np.array(["train", "train", "calibration", "test"])[[int(p[-2:]) % 4 for p in table.patients]]
    tested, table = splits == "test", replace(table, splits=tuple(splits), consensus=None)
    spoilt = replace(table, answers=np.where(tested[:, None] & (table.answers >= 0), 2, table.answers))
    honest, altered = (first(experiment(replace(cohort, table=each))) for each in (table, spoilt))
    assert honest.ratings.cases == table.subset(tested).cases
    for name in ("distribution", "split_probability", "grade_set", "flagged"):
        assert np.array_equal(getattr(honest, name), getattr(altered, name))


def test_a_patient_whose_case_tuned_the_encoder_is_never_scored(cohort, experiment):
    tuned = cohort.table.subset(np.arange(0, 60, 4))
    results = experiment(cohort, ["prior"], Exposure(cases=Exposure.of(tuned).cases))
    assert set(results.ratings.patients) == set(cohort.table.patients) - set(tuned.patients)
    assert results.design.left_out == 150 - len(results.ratings) > len(tuned)


def test_the_number_of_processes_changes_no_result(cohort, experiment):
    alone, shared = (first(experiment(cohort.subset(np.arange(60)), workers=workers)) for workers in (1, 2))
    assert np.array_equal(alone.distribution, shared.distribution)


def test_auto_trains_no_network_that_another_method_has(cohort, experiment, monkeypatch):
    fitted, fit_method = [], fitter.fit_method

    def counting(name, cases, settings, *more, **options):
        fitted.append((name, settings, cases.ratings.cases))
        return fit_method(name, cases, settings, *more, **options)

    monkeypatch.setattr(fitter, "fit_method", counting)
    rows = experiment(cohort.subset(np.arange(60)), ["ldm", "auto"]).section("methods")
    assert len(fitted) == len(set(fitted)) == 2 * (len(CANDIDATES) + 1)
    assert all(fit.chosen in CANDIDATES for fit in rows["auto"].fits)


def test_limited_labels_are_a_fixed_few_of_each_cases_own(cohort):
    table, limited = cohort.table, limit_labels(cohort.table, 2, 0)
    assert np.array_equal(limited.counts.sum(axis=1), table.counts.sum(axis=1).clip(max=2))
    assert np.array_equal(limited.answers[limited.answers >= 0], table.answers[limited.answers >= 0])
    assert limited.consensus is None


def test_limited_labels_change_the_training_and_not_the_scoring(cohort, experiment):
    results = experiment(cohort, limited_labels=1)
    dense, limited = first(results), first(results, section="limited_labels")
    assert np.array_equal(limited.ratings.answers, cohort.table.answers)
    assert not np.allclose(dense.uncalibrated, limited.uncalibrated)


def test_each_row_of_the_sweep_changes_its_setting(cohort, experiment, monkeypatch):
    few = {"support": (1,), "samples": (1, 128), "latent_dims": (1,)}
    monkeypatch.setattr("gradepanel_training.evaluation.variants.SWEEP", few)
    results = experiment(cohort.subset(np.arange(60)), ["prior"], sweep=True)
    usual = first(results, "ldm").uncalibrated
    same = {
        name: np.array_equal(row.scored[0].uncalibrated, usual)
        for name, row in results.section("sweep").items()
    }
    assert {name for name in same if same[name]} == {"support=16", "samples=64", "latent_dims=6"}
    assert len(same) == 7
