from dataclasses import replace

import numpy as np
import pytest
from tests.support.bundles import write_tiny_bundle
from tests.support.drawn_cores import arc, drawn_bag, drawn_map, line, middles_mm

from gradepanel import Grader, load_bundle, load_task, pool_bags
from gradepanel.extent.measurement import measure

ISUP = load_task("isup")
WAVE = np.column_stack([(x := np.linspace(2, 20, 400)), 10 + 2 * np.sin(x / 1.5)])


def length_of(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


def measured(bag, classes=None, task=ISUP):
    return measure(drawn_map(bag, np.zeros(len(bag.coords), int) if classes is None else classes), task)


@pytest.mark.parametrize(
    "paths",
    [
        pytest.param([line((2, 2.07), (17, 2.07))], id="level"),
        pytest.param([line((2, 2), (14, 11))], id="slanted"),
        pytest.param([arc((12, 12), 5, 0.5)], id="half a circle"),
        pytest.param([arc((12, 12), 2.2, 0.85)], id="tightly curled"),
        pytest.param([WAVE], id="wavy"),
        pytest.param(
            [line((2, 2), (6, 3)), line((6.6, 3), (8, 3.2)), arc((14, 8), 3, 0.3)], id="in fragments"
        ),
    ],
)
def test_a_core_is_measured_along_its_middle(paths):
    extent = measured(drawn_bag(*paths))
    lengths = sorted(piece.length_mm for piece in extent.pieces)
    assert lengths == pytest.approx(sorted(map(length_of, paths)), rel=0.02, abs=0.2)
    assert extent.tissue_length_mm == pytest.approx(sum(lengths))


@pytest.mark.parametrize(
    "paths",
    [
        pytest.param([line((2, 4), (18, 12)), line((4, 14), (15, 3))], id="crossed"),
        pytest.param([line((2, 4), (18, 4)), line((10, 4.3), (12, 14))], id="touching"),
        pytest.param([arc((12, 12), 3, 1.0)], id="a closed ring"),
    ],
)
def test_cores_that_touch_all_count(paths):
    assert measured(drawn_bag(*paths)).tissue_length_mm == pytest.approx(sum(map(length_of, paths)), rel=0.08)


def test_tumour_on_a_bend_is_as_long_as_the_bend_and_not_its_chord():
    bag = drawn_bag(arc((12, 12), 5, 0.75))
    assert measured(bag, 2 * (middles_mm(bag)[1] > 12)).tumour_length_mm == pytest.approx(5 * np.pi, abs=0.3)


def test_tumour_in_part_of_a_cores_width_has_its_whole_length():
    bag = drawn_bag(line((2, 2), (16, 2)))
    x, y = middles_mm(bag)
    extent = measured(bag, 1 * ((abs(x - 8) < 2) & (y < 2)))
    assert (extent.tumour_length_mm, extent.tumour_mm2) == pytest.approx((4, 1.6), abs=0.06)


@pytest.mark.parametrize(("gap", "expected"), [(0.0, 5), (1.9, 5), (2.1, 7), ("any", 12)])
def test_the_task_says_which_gaps_count_and_none_counts_between_cores(gap, expected):
    bag = drawn_bag(line((1, 2), (17, 2)), line((1, 5), (17, 5)))
    x, y = middles_mm(bag)
    first = (y < 3) & ((abs(x - 3) < 1) | (abs(x - 6.5) < 0.45) | (abs(x - 12.5) < 0.45))
    second = (y > 3) & (abs(x - 15.5) < 0.45)
    extent = measured(bag, 1 * (first | second), ISUP.model_copy(update={"tumour_gap_mm": gap}))
    assert (extent.tumour_length_mm, extent.tumour_gap_mm) == (pytest.approx(expected, abs=0.1), gap)
    assert extent.pieces[1].tumour_length_mm == pytest.approx(1, abs=0.05)


def test_a_tile_that_is_partly_tumour_fills_from_the_tumours_side():
    bag = drawn_bag(line((2, 2), (16, 2)))
    tumour = np.clip((1.1 - abs(middles_mm(bag)[0] - 8)) / 0.2 + 0.5, 0, 1)
    shares = np.column_stack([1 - tumour, tumour, 0 * tumour, 0 * tumour])
    assert measured(bag, shares).tumour_length_mm == pytest.approx(2.2, abs=0.06)


def test_twelve_slides_add_up_and_each_can_be_measured_alone():
    bags = [drawn_bag(line((2, 2), (4 + number, 2))) for number in range(12)]
    patterns = drawn_map(case := pool_bags(bags), 2 * (case.slide_numbers == 7))
    whole, alone = measure(patterns, ISUP), measure(patterns, ISUP, 7)
    assert whole.tissue_length_mm == pytest.approx(sum(range(2, 14)), rel=0.01)
    assert [piece.place.slide for piece in whole.pieces if piece.score] == [7]
    assert whole.tumour_length_mm == alone.tumour_length_mm == alone.tissue_length_mm
    assert measure(patterns, ISUP, 6).score is None


def test_a_bag_whose_tiles_were_shuffled_measures_the_same():
    bag = drawn_bag(WAVE)
    order, classes = np.random.default_rng(0).permutation(len(bag.coords)), 2 * (middles_mm(bag)[0] > 9)
    shuffled = replace(bag, coords=bag.coords[order])
    assert measured(shuffled, classes[order]).tumour_length_mm == measured(bag, classes).tumour_length_mm


def test_the_real_biopsy_is_as_long_as_it_looks(real_data, tmp_path):
    write_tiny_bundle(tmp_path)
    extent = Grader().grade(real_data / "slides/prostate-biopsy.tiff", load_bundle(tmp_path)).extent
    assert 3.3 < extent.tissue_length_mm < 3.9
    assert (extent.tumour_mm2, extent.tumour_length_mm, extent.shares, extent.score) == (None,) * 4
