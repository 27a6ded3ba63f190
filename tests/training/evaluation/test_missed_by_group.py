from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint
from tests.support.cohorts import ratings_of
from tests.support.scored import scored_as, slipping

from gradepanel_training.evaluation.groups import groups_by, usual_groups
from gradepanel_training.evaluation.missed_by_group import missed_by_group

RANDOM = np.random.default_rng(0)
CASES = pd.DataFrame(
    {
        "truth": (truth := RANDOM.integers(0, 6, 300)),
        "grade": slipping(truth, 6, 0.5, RANDOM),
        "flagged": RANDOM.random(300) < 0.3,
        "Site": RANDOM.choice(["North", "South"], 300),
        "scanner": RANDOM.choice(["a", "b", "c"], 300),
        "ward": RANDOM.choice(["1", "2"], 300),
    }
)
COLUMNS = {name: tuple(CASES[name]) for name in ("Site", "scanner", "ward")}
RATINGS = ratings_of(truth[:, None], columns=COLUMNS)


def test_missed_disease_is_counted_by_grade_site_and_scanner_without_being_asked():
    model = scored_as(RATINGS, CASES.grade, CASES.flagged.to_numpy())
    found = missed_by_group(model, usual_groups(RATINGS, []))
    assert list(found) == ["reference grade", "Site", "scanner"]
    diseased = CASES[CASES.truth > 0].assign(**{"reference grade": "GG" + CASES.truth.astype(str)})
    for column, groups in found.items():
        assert set(groups) == set(diseased[column])
        for value, cases in diseased.groupby(column):
            missed, count = groups[value].missed, ((cases.grade == 0) & ~cases.flagged).sum()
            assert (missed.count, missed.of) == (count, len(cases))
            assert (missed.low, missed.high) == pytest.approx(
                proportion_confint(count, len(cases), method="beta")
            )
            assert groups[value].undercalled.count == (cases.grade == 0).sum()


def test_a_column_that_was_asked_for_joins_them_and_an_empty_one_does_not():
    ratings = replace(RATINGS, columns=COLUMNS | {"scanner": ("",) * 300})
    assert list(usual_groups(ratings, ["WARD"])) == ["Site", "ward"]


def test_tumour_sizes_are_banded_in_order_and_an_unknown_size_is_kept():
    ratings = ratings_of(
        np.ones((7, 1), int), columns={"tumour_mm": ("12.5", "0.4", "1", "1.01", "", "10", "5")}
    )
    for bands in (usual_groups(ratings, [])["tumour_mm"], groups_by(ratings, "tumour_mm")):
        assert [(name, np.flatnonzero(cases).tolist()) for name, cases in bands.items()] == [
            ("up to 1 mm", [1, 2]),
            ("over 1 to 2 mm", [3]),
            ("over 2 to 5 mm", [6]),
            ("over 5 to 10 mm", [5]),
            ("over 10 mm", [0]),
            ("(empty)", [4]),
        ]


def test_too_many_sites_stop_no_report_and_lose_no_case():
    sites = ("large",) * 50 + tuple(f"clinic {number}" for number in range(250))
    groups = usual_groups(replace(RATINGS, columns={"site": sites}), [])["site"]
    assert (len(groups), groups["large"].sum()) == (101, 50)
    assert (sum(groups.values()) == 1).all()


def test_a_tie_that_is_cleared_as_benign_is_missed_among_all_ties():
    ratings = ratings_of([[0, 1]] * 4 + [[1, 1]] * 2)
    model = scored_as(ratings, np.zeros(6, int), np.arange(6) > 0)
    grades = missed_by_group(model, {})["reference grade"]
    counts = {name: (group.missed.count, group.missed.of) for name, group in grades.items()}
    assert counts == {"GG1": (0, 2), "(no reference)": (1, 4)}
