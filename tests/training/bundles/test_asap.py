"""ASAP never teaches a model to clear. The bags and ratings are simulated."""

from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import QUICK, simulated_cohort

from gradepanel import read_bag
from gradepanel.bags.storage import write_bag
from gradepanel.scoring.outcomes import missed_disease
from gradepanel.tasks.task_files import load_task
from gradepanel_training import calibrate, read_ratings, train
from gradepanel_training.fitting import targets

ISUP = load_task("isup")
QUIET = {"report": lambda _: None}


def test_asap_is_neither_a_benign_vote_nor_a_benign_reference(tmp_path):
    (path := tmp_path / "ratings.csv").write_text("case,A,B\na,ASAP,ASAP\nb,benign,ASAP\nc,HGPIN,benign\n")
    ratings = read_ratings(path, ISUP)
    assert "ASAP (3)" in ratings.summary()
    for target in (targets.histogram, targets.majority, targets.consensus):
        assert target(ratings)[:, 0, 0].tolist() == [0, 0.5, 1]
    for judged in (ratings, ratings.for_model(ISUP)):
        assert judged.plainly_healthy.tolist() == [False, False, True]
        missed, _ = missed_disease(ISUP, np.zeros(3, int), judged.reference, np.ones(3, bool))
        assert missed.tolist() == [True, True, False]


def cohort_with(folder, seed, word, look=0.0):
    """A fifth of the plainly benign cases are called `word` by all. `look` sets their tiles apart."""
    cohort = simulated_cohort(folder, cases=500, seed=seed, raters=3)
    table = cohort.table
    marked = np.flatnonzero(table.plainly_healthy)[::5]
    for case in marked:
        bag = read_bag(cohort.files[case][0])
        write_bag(replace(bag, features=bag.features + look * np.sin(np.arange(24))), cohort.files[case][0])
    cells = np.array([*ISUP.classes, ""], object)[table.answers]
    cells[marked] = word
    rows = [("case", "patient", *table.raters), *zip(table.cases, table.patients, *cells.T, strict=True)]
    (folder / "ratings.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    return read_ratings(folder / "ratings.csv", ISUP), cohort, marked


def cleared(model, cohort, cases):
    return np.mean([not model.verdict(read_bag(cohort.files[case][0])).flagged for case in cases])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """By the word that their tables had for the same cases."""
    trained = {}
    for word in ("ASAP", "HGPIN"):
        ratings, cohort, _ = cohort_with(folder := tmp_path_factory.mktemp(word), 0, word, look=1)
        trained[word] = train(ratings, cohort.folder, folder / "model", method="hod", settings=QUICK, **QUIET)
    return trained


def test_what_was_called_asap_is_flagged_where_the_same_called_hgpin_is_cleared(models, tmp_path):
    _, new, marked = cohort_with(tmp_path, 1, "ASAP", look=1)
    assert cleared(models["HGPIN"], new, marked) > 0.3
    assert cleared(models["ASAP"], new, marked) == 0


def test_asap_that_looks_benign_tightens_the_bound_even_of_a_model_that_never_met_it(models, tmp_path):
    shares = {}
    for site in ("ASAP", "HGPIN"):
        ratings, cohort, marked = cohort_with(tmp_path / site, 2, site)
        model = calibrate(ratings, cohort.folder, models["HGPIN"], tmp_path / f"{site} model", **QUIET)
        shares[site] = cleared(model, cohort, marked)
    assert shares["ASAP"] < shares["HGPIN"] / 2
