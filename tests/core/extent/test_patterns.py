import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image, ImageColor
from tests.support.bundles import FEATURES, planted_patterns, write_tiny_bundle
from tests.support.drawn_cores import TILE_MM, TILE_PX, arc, drawn_bag, drawn_map, line, middles_mm

from gradepanel import load_bundle, load_task, pool_bags
from gradepanel.evidence.class_colours import class_colours
from gradepanel.evidence.pattern_layers import draw_patterns
from gradepanel.extent.foci import find_foci
from gradepanel.extent.gleason_score import gleason_score
from gradepanel.extent.measurement import measure
from gradepanel.extent.wording import describe_extent
from gradepanel.triage.policy import Policy
from gradepanel.verdict import ModelIdentity

ISUP = load_task("isup")
CORE = drawn_bag(line((2, 2), (22, 2)))
X, Y = middles_mm(CORE)


@pytest.mark.parametrize(
    ("percent", "score"),
    [
        ((0, 0, 0), None),
        ((100, 0, 0), "3+3"),
        ((99, 1, 0), "3+4"),
        ((50, 50, 0), "4+3"),
        ((5, 95, 0), "4+3"),
        ((4, 96, 0), "4+4"),
        ((60, 38, 2), "3+5"),
        ((38, 60, 2), "4+5"),
        ((30, 10, 60), "5+4"),
        ((37, 3, 60), "5+3"),
        ((3, 3, 94), "5+5"),
    ],
)
def test_the_score_follows_the_rules_for_biopsies(percent, score):
    assert gleason_score(percent) == score


def test_ranges_run_over_the_opinions_and_hold_the_figure():
    opinions = [np.where(X < 12, np.where(edge > X, 2, 1), 0) for edge in (6, 3, 4, 5, 8, 9)]
    extent = measure(drawn_map(CORE, *opinions, 0 * opinions[0]), ISUP)
    assert (extent.shares["G4"], extent.score) == (pytest.approx(0.4, abs=0.01), "3+4")
    four, length = extent.ranges.shares["G4"], extent.ranges.tumour_length_mm
    assert (four.low, four.high) == pytest.approx((0.125, 0.675), abs=0.01)
    assert length.low < 4 < extent.tumour_length_mm <= length.high
    assert extent.ranges.scores == pytest.approx({"3+4": 4 / 7, "4+3": 2 / 7, "no tumour": 1 / 7}, abs=0.001)


def test_traces_in_every_tile_make_neither_tumour_nor_a_worse_score():
    shares = np.where((X < 6)[:, None], (0.02, 0.9, 0.04, 0.04), (0.91, 0.03, 0.03, 0.03))
    extent = measure(drawn_map(CORE, shares), ISUP)
    assert (extent.score, extent.shares) == ("3+3", {"G3": 1, "G4": 0, "G5": 0})
    assert extent.tumour_length_mm == pytest.approx(4, abs=0.05)


def test_one_tile_of_a_worse_pattern_counts_and_is_never_shown_as_nothing():
    classes = np.where((abs(X - 8.1) < 0.05) & (abs(Y - 2.1) < 0.05), 3, 1)
    extent = measure(drawn_map(CORE, classes), ISUP)
    assert extent.score == "3+5"
    assert "G5 <1%" in " ".join(describe_extent(extent))


def test_foci_come_from_the_worst_and_a_doubtful_place_is_listed_but_not_measured():
    shares = np.eye(4)[
        np.select([X < 8, abs(X - 10.1) < 0.05, abs(X - 13) < 1, abs(X - 16) < 0.2], [1, 3, 2, 2])
    ]
    shares[(abs(X - 20.1) < 0.05) & (abs(Y - 2.1) < 0.05)] = 0.7, 0.3, 0, 0
    patterns = drawn_map(CORE, shares)
    found = [(focus.name, focus.place.x * TILE_MM / TILE_PX, focus.mm2) for focus in find_foci(patterns)]
    assert [each[:2] for each in found] == [
        ("G5", 10),
        ("G4", 12),
        ("G4", 15.8),
        ("G3", 2),
        ("uncertain", 20),
    ]
    assert sum(mm2 for _, _, mm2 in found[:-1]) == pytest.approx(measure(patterns, ISUP).tumour_mm2, abs=0.01)
    assert found[-1][2] is None


@pytest.mark.parametrize("seed", range(4))
def test_each_patterns_foci_add_up_to_its_share_when_tiles_are_mixed(seed):
    mixtures = np.random.default_rng(seed).dirichlet((4, 2, 0.5), len(X))
    patterns = drawn_map(CORE, np.column_stack([X > 6, mixtures * (X <= 6)[:, None]]))
    extent, foci = measure(patterns, ISUP), find_foci(patterns)
    drawn = {name: sum(focus.mm2 for focus in foci if focus.name == name) for name in extent.shares}
    expected = {name: share * extent.tumour_mm2 for name, share in extent.shares.items()}
    assert drawn == pytest.approx(expected, abs=0.01)


def test_a_small_part_of_a_worse_pattern_keeps_its_place_beside_a_large_one():
    shares = np.eye(4)[np.where(X < 8, 3, 1)]
    shares[(abs(X - 16.1) < 0.05) & (abs(Y - 2.1) < 0.05)] = 0, 0.65, 0, 0.35
    worst = [focus for focus in find_foci(drawn_map(CORE, shares)) if focus.name == "G5"]
    assert [focus.place.x * TILE_MM / TILE_PX for focus in worst] == [2, 16]
    assert worst[1].mm2 == pytest.approx(0.35 * TILE_MM**2, abs=0.002)


def test_tumour_of_no_stated_pattern_has_no_gleason_patterns_colour():
    (colour,) = class_colours(load_task("epithelium")).values()
    assert colour not in class_colours(load_task("gleason")).values()


def test_what_is_not_validated_is_null():
    extent = measure(drawn_map(CORE, 2 * (X < 8), measures=("tumour_length_mm",)), ISUP)
    assert extent.tumour_length_mm == pytest.approx(6, abs=0.05)
    assert (extent.tumour_mm2, extent.shares, extent.score, extent.pieces[0].score) == (None,) * 4
    assert (extent.ranges.tumour_mm2, extent.ranges.scores) == (None, None)


def test_outlines_and_the_overlay_lie_where_the_tumour_does(tmp_path):
    bag = drawn_bag(arc((12, 12), 5, 0.75))
    x, y = middles_mm(bag)
    patterns = drawn_map(bag, np.select([y > 16, x < 7.4], [3, 1]))
    model = ModelIdentity(name="m", version="v", method="outlines", task="gleason", demonstration=True)
    extent, overview = measure(patterns, ISUP), np.full((520, 520, 3), 255, np.uint8)
    draw_patterns(patterns, 0, extent, overview, (1000, 3000), model, tmp_path)

    features = json.loads((tmp_path / "outlines.geojson").read_text())["features"]
    shapes = {
        each["properties"]["classification"]["name"]: shapely.geometry.shape(each["geometry"])
        for each in features
    }
    assert len(features) == len(shapes) == 2
    for name, shape in shapes.items():
        assert shape.is_valid
        assert shape.area / 2000**2 == pytest.approx(extent.shares[name] * extent.tumour_mm2, rel=0.06)
    assert shapely.contains_xy(shapes["G5"], 12 * 2000 - 1000, 17 * 2000 - 3000)
    overlay = np.asarray(Image.open(tmp_path / "patterns-overlay.png"))
    assert tuple(overlay[17 * 20, 12 * 20, :3]) == ImageColor.getrgb(class_colours(patterns.task)["G5"])
    assert overlay[7 * 20, 11 * 20, 3] == overlay[12 * 20, 12 * 20, 3] == 0


@pytest.mark.parametrize(
    ("grade", "there", "words"),
    [
        ("benign", 0, None),
        ("benign", 1, "worse"),
        ("GG1", 0, "less"),
        ("GG2", 2, "worse"),
        ("GG3", 1, "less"),
        ("GG3", 3, None),
    ],
)
def test_a_score_across_a_boundary_from_the_grade_flags(tmp_path, grade, there, words):
    network = planted_patterns(towards=np.eye(FEATURES)[0], beyond=0.5, there=(there,) * 4)
    policy, favoured = Policy(unfamiliar_above=1000), ISUP.classes.index(grade)
    recipe = write_tiny_bundle(tmp_path, policy=policy, favoured=favoured, patterns=network).recipe
    features = np.eye(FEATURES, dtype="f4")[0] * (abs(X - 9) < 1)[:, None]
    verdict = load_bundle(tmp_path).verdict(replace(CORE, features=features, recipe=recipe))
    assert (verdict.grade, verdict.flagged) == (grade, bool(words))
    assert [(each.code, each.message) for each in verdict.reasons] == [
        ("map_conflict", f"The model's map finds {words} disease than the grade {grade}.")
    ] * bool(words)
    assert verdict.may_be_worse == (words == "worse")
    if verdict.may_be_worse:
        assert verdict.reasons[0].place.x * TILE_MM / TILE_PX == 8


def test_tumour_under_a_benign_grade_flags_wherever_the_first_boundary_lies(tmp_path):
    (task := tmp_path / "task.toml").write_text('extends = "isup"\nboundaries = ["GG2"]')
    policy, network = Policy(unfamiliar_above=1000), planted_patterns(usual=(1,) * 4)
    manifest = write_tiny_bundle(tmp_path / "m", task=task, policy=policy, favoured=0, patterns=network)
    verdict = load_bundle(tmp_path / "m").verdict(replace(CORE, recipe=manifest.recipe))
    assert [reason.code for reason in verdict.reasons] == ["map_conflict"]


def test_a_bag_that_does_not_say_where_its_tissue_lies_is_not_measured_and_flags(tmp_path):
    manifest = write_tiny_bundle(
        tmp_path, policy=Policy(unfamiliar_above=1000), favoured=0, patterns=planted_patterns()
    )
    bag = replace(CORE, recipe=manifest.recipe)
    halved = replace(pool_bags([bag, bag]), features=bag.features, coords=bag.coords)
    for verdict in map(load_bundle(tmp_path).verdict, (replace(bag, tissue=()), halved)):
        assert (verdict.extent, [reason.code for reason in verdict.reasons]) == (None, ["not_mapped"])


def test_a_bag_that_was_cut_down_measures_what_is_left():
    bag = replace(CORE, features=CORE.features[X < 4], coords=CORE.coords[X < 4])
    assert measure(drawn_map(bag, np.ones(len(bag.coords), int)), ISUP).tumour_mm2 == pytest.approx(
        1.6, abs=0.05
    )


def test_one_cores_patterns_do_not_change_anothers_score():
    bag = drawn_bag(line((2, 2), (12, 2)), line((2, 5), (12, 5)))
    shares = np.where((middles_mm(bag)[1] < 3.5)[:, None], (0, 0.96, 0.02, 0.02), (0, 0.02, 0.58, 0.4))
    assert [piece.score for piece in measure(drawn_map(bag, shares), ISUP).pieces] == ["3+3", "4+5"]


def test_a_pattern_that_is_spread_thinly_through_the_tumour_counts():
    extent = measure(drawn_map(CORE, np.tile((0, 0.8, 0.2, 0), (len(X), 1))), ISUP)
    assert (extent.score, extent.shares["G4"]) == ("3+4", pytest.approx(0.2))
