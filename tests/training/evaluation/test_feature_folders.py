import html
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tests.support.bundles import editing_bag

from gradepanel import GradepanelError
from gradepanel.cohorts.patients import TUNED_ON
from gradepanel_training import evaluate
from gradepanel_training.evaluation.feature_folders import folder_labels, on_the_same_cases
from gradepanel_training.exposure import Exposure

SETTINGS = {"epochs": 8, "fold_models": 2, "learning_rate": 0.01}


@pytest.fixture(scope="module")
def compared(cohort, features, tmp_path_factory):
    """The first folder holds noise, lacks one bag, and has an encoder that has seen one patient."""
    root, random = tmp_path_factory.mktemp("compared"), np.random.default_rng(0)
    shutil.copytree(features, noise := root / "<noise>")
    for path in noise.glob("*.h5"):
        with editing_bag(path) as file:
            file["features"][...] = random.normal(size=file["features"].shape)
    (noise / cohort.files[0][0].name).unlink()
    (noise / "encoder").mkdir()
    Exposure.of(cohort.table.subset([149])).write(noise / "encoder" / TUNED_ON)
    options = {"methods": ["hod"], "folds": 2, "settings": SETTINGS, "workers": 1, "skip_missing": True}
    return evaluate(cohort.table, [noise, features], root / "out", **options), root / "out"


def test_every_folder_is_scored_on_the_same_cases_and_folds(cohort, compared):
    metrics, out = compared
    assert list(metrics["methods"]) == ["prior", "hod (<noise>)", "hod (features)"]
    folds = pd.read_csv(out / "predictions.csv").pivot(index="case", columns="method", values="fold")
    table = cohort.table
    assert set(folds.index) == {
        case
        for case, patient in zip(table.cases, table.patients, strict=True)
        if patient != table.patients[149]
    } - {table.cases[0]}
    assert folds.notna().all(axis=None)
    assert (folds.nunique(axis=1) == 1).all()


def test_the_recommendation_names_the_folder_and_tests_it_against_the_other(compared):
    metrics, out = compared
    kl = pd.read_csv(out / "predictions.csv").groupby("method").kl.mean()
    test = metrics["features"]["gains"]["<noise>"]
    assert metrics["recommended"] == "hod (features)"
    assert test["gain"] == pytest.approx(kl["hod (<noise>)"] - kl["hod (features)"], abs=1e-5)
    assert test["p_holm"] == 2 * test["p"] < 0.05
    assert "the features in features are better than those in <noise>" in metrics["headline"]
    page = (out / "report.html").read_text()
    assert "<noise>" not in page
    assert "are better than those in <noise>" in html.unescape(page)


def test_a_row_that_learnt_nothing_is_named_though_another_is_recommended(compared):
    failed = compared[0]["headline"].partition("Learnt next to nothing: ")[2].partition(";")[0]
    assert failed.startswith("hod (<noise>) (KL")
    assert "features" not in failed


def test_each_folder_has_a_report_of_its_own_with_the_usual_keys(compared):
    metrics, out = compared
    own = json.loads((out / "by-features/features/metrics.json").read_text())
    assert own["methods"]["hod"] == metrics["methods"]["hod (features)"]
    assert own.keys() == metrics.keys() - {"features"}


def test_patients_whom_one_folder_shows_to_be_one_are_one_in_all(cohort):
    patients = cohort.table.patients
    linked = replace(cohort, table=replace(cohort.table, patients=(*patients[:-1], patients[0])))
    for each in on_the_same_cases([cohort, linked], print):
        assert each.table.patient_numbers[0] == each.table.patient_numbers[-1]


def test_folders_of_one_name_are_told_apart_by_their_parents():
    assert folder_labels([Path("uni/bags"), Path("phikon/Bags")]) == ["uni-bags", "phikon-Bags"]
    with pytest.raises(GradepanelError, match="one folder twice"):
        folder_labels([Path("bags"), Path("uni/../bags")])
