from dataclasses import replace

import numpy as np
import pytest
import torch
from tests.support.bundles import plain_calibration
from tests.support.cohorts import bag_of, simulated_cohort

from gradepanel.bundles.latent_spaces import DOCTOR, PLACES, SUPPORT, read_latent_spaces
from gradepanel.colleagues.placement import personal_distribution, place_rater, summarise_case
from gradepanel.colleagues.rater_map import map_raters
from gradepanel_training import calibrate, train
from gradepanel_training.bundles import latent_export
from gradepanel_training.errors import TrainingError
from gradepanel_training.fitting.fitter import Fitter
from gradepanel_training.simulation.bags import draw_bag
from gradepanel_training.simulation.cases import draw_cases
from gradepanel_training.simulation.raters import draw_grades, draw_raters

RATERS = 8


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return simulated_cohort(tmp_path_factory.mktemp("cohort"), "barrett", cases=360, raters=RATERS, tiles=10)


@pytest.fixture(scope="module")
def bundle(cohort, tmp_path_factory):
    options = {"method": "ldm", "settings": {"fold_models": 2, "epochs": 40}, "report": lambda _: None}
    return train(
        cohort.table, cohort.files[0][0].parent, tmp_path_factory.mktemp("models") / "ldm", **options
    )


def test_raters_held_out_of_training_are_predicted_better_than_by_the_panels_average(bundle):
    task = bundle.manifest.task
    cases = draw_cases(task, 160, seed=5)
    summaries = [summarise_case(bundle, draw_bag(task, case, tiles=10, features=24)) for case in cases]
    gains = []
    for own in draw_grades(task, cases, draw_raters(task, RATERS + 12), gaps=False).T[RATERS:]:
        reads = [(case, task.classes[grade]) for case, grade in zip(summaries, own, strict=True) if grade < 3]
        placement = place_rater(bundle, reads[:64])
        for case, grade in reads[64:]:
            personal = personal_distribution(bundle, placement, case)[grade]
            gains.append(np.log(personal / case.panel[task.classes.index(grade)]))
    assert np.mean(gains) > 0.005


def test_the_map_orders_the_training_raters_by_how_high_they_grade(bundle):
    task = bundle.manifest.task
    grades = draw_grades(task, draw_cases(task, 1500, seed=6), draw_raters(task, RATERS), gaps=False)
    means = grades[(grades < 3).all(axis=1)].mean(axis=0)
    assert np.corrcoef([rater.x for rater in map_raters(bundle).raters], means)[0, 1] > 0.7


def test_a_summary_holds_the_verdicts_own_distribution(bundle, cohort):
    bag = bag_of(cohort, 0)
    assert summarise_case(bundle, bag).panel.tolist() == list(bundle.verdict(bag).distribution.values())


def test_calibrating_keeps_the_support_set_encoder(bundle, tmp_path):
    site = simulated_cohort(tmp_path, "barrett", cases=70, seed=1, tiles=10)
    table = replace(site.table, patients=site.table.cases, splits=("calibration",) * len(site))
    local = calibrate(table, tmp_path / "features", bundle, tmp_path / "local", report=lambda _: None)
    for name in (SUPPORT, DOCTOR, PLACES):
        assert local.manifest.files[name] == bundle.manifest.files[name]
    assert len(map_raters(local).raters) == RATERS


def exported(cohort, folder, **changes):
    few = cohort.subset(np.arange(24))
    model = Fitter(few, changes={"fold_models": 2, "epochs": 1} | changes).fit("ldm")
    latent_export.export_latent_spaces(model, few, plain_calibration(few.ratings.task), folder)
    return read_latent_spaces(folder).places, few.ratings.answers


@pytest.mark.parametrize("changes", [{"layers": 1}, {"layers": 2, "latent_dims": 1, "width": None}])
def test_other_shapes_pass_the_check_and_only_raters_with_16_grades_get_a_place(cohort, tmp_path, changes):
    places, answers = exported(cohort, tmp_path, **changes)
    graded = ((answers >= 0) & (answers < 3)).sum(axis=0)
    assert 0 < len(places.raters) < RATERS
    assert places.raters.tolist() == np.flatnonzero(graded >= 16).tolist()


def test_an_export_that_differs_from_torch_is_refused(cohort, tmp_path, monkeypatch):
    export = latent_export.doctor_graph

    def export_then_drift(networks):
        graph = export(networks)
        with torch.no_grad():
            networks[-1].posterior_from_support.bias += 0.01
        return graph

    monkeypatch.setattr(latent_export, "doctor_graph", export_then_drift)
    with pytest.raises(TrainingError, match="differs from torch"):
        exported(cohort, tmp_path)
