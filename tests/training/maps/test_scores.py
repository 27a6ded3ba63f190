import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score
from tests.support.drawn_cores import drawn_bag, drawn_map, line, middles_mm

from gradepanel import load_task
from gradepanel_training.maps.comparison import compare
from gradepanel_training.maps.outlined_slides import Labelled
from gradepanel_training.maps.scores import score_map

GLEASON, CORE = load_task("gleason"), drawn_bag(line((2, 2), (22, 2)))
X = middles_mm(CORE)[0]
DRAWN, FOUND = (
    np.select([X < 6, X < 10, X < 12], [1, 2, 3]),
    np.select([X < 3, X < 7, X < 11.2, X < 13], [0, 1, 2, 3]),
)


def by_cell(classes):
    return np.broadcast_to(classes[:, None, None], (len(classes), 8, 8))


def scored(*raters, patients=5):
    patterns = drawn_map(CORE, FOUND)
    labelled = Labelled(CORE, patterns.slides[0], dict(enumerate(map(by_cell, raters))))
    return score_map(
        [compare(patterns, labelled, GLEASON, each) for each in range(patients)], GLEASON, "outlines"
    )


def test_the_figures_are_those_of_scikit_learn():
    scores, areas = scored(DRAWN), drawn_map(CORE, FOUND).tile_mm2
    assert scores.dice == pytest.approx(f1_score(DRAWN > 0, FOUND > 0, sample_weight=areas), abs=1e-4)
    assert scores.dice_by_class["G4"] == pytest.approx(
        f1_score(DRAWN == 2, FOUND == 2, sample_weight=areas), abs=1e-4
    )
    assert scores.kappa == pytest.approx(cohen_kappa_score(DRAWN, FOUND, weights="quadratic"))
    assert scores.agreement["G3"].points[0] == pytest.approx((0.4, 0.4), abs=0.01)
    assert scores.agreement["G5"].bias == pytest.approx(-0.02, abs=0.01)
    assert scores.measures == ("tumour_mm2", "tumour_length_mm", "shares")


def test_the_reference_is_the_raters_plurality_and_a_tie_is_tumour():
    assert scored(DRAWN, DRAWN, 0 * DRAWN).dice == scored(DRAWN, 0 * DRAWN).dice == scored(DRAWN).dice


def test_unlabelled_tissue_is_no_error_and_leaves_the_slide_unmeasured():
    scores = scored(np.where(DRAWN == FOUND, DRAWN, -1))
    assert (scores.dice, scores.kappa, scores.agreement) == (pytest.approx(1), 1, {})


def test_too_few_patients_allow_no_measurement():
    scores = scored(DRAWN, patients=4)
    assert scores.measures == ()
    assert "4 patients with tumour" in scores.shortfalls[0]


def test_a_map_that_calls_everything_tumour_fails_even_where_most_is():
    patterns = drawn_map(CORE, np.ones(len(X), int))
    labelled = Labelled(CORE, patterns.slides[0], {"": by_cell(1 * (X < 18))})
    scores = score_map([compare(patterns, labelled, GLEASON, each) for each in range(5)], GLEASON, "outlines")
    assert (scores.dice > 0.85, scores.measures) == (True, ())


def test_slides_with_none_of_a_pattern_do_not_hide_the_error_in_its_share():
    def comparison(drawn, found, patient):
        patterns = drawn_map(CORE, found)
        return compare(patterns, Labelled(CORE, patterns.slides[0], {"": by_cell(drawn)}), GLEASON, patient)

    drawn, found = (np.select([edge > X, X < 12, X < 14], [1, 2, 3]) for edge in (4, 8))
    wrong = [comparison(drawn, found, each) for each in range(5)]
    scores = score_map(
        wrong + [comparison(1 * (X < 9), 1 * (X < 9), each) for each in range(5, 15)], GLEASON, "outlines"
    )
    assert scores.agreement["G4"].median_error == pytest.approx(1 / 3, abs=0.01)
    assert "shares" not in scores.measures
    assert "tested on no example of G5" in scored(DRAWN.clip(max=2)).shortfalls[0]
