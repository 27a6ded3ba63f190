import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from tests.support.attention import write_attending_panel
from tests.support.bundles import FEATURES, planted_map, random_bag, write_tiny_bundle
from tests.support.slides import glass_picture, levels_apart, slide_overview, write_slide

from gradepanel.bags.bag import Bag, SlideFacts, pool_bags
from gradepanel.bundles.bundle import load_bundle
from gradepanel.evidence import scales
from gradepanel.evidence.attention import Attention, EvidenceError, attention_on
from gradepanel.evidence.folder import write_evidence
from gradepanel.evidence.heatmap import draw_overlay
from gradepanel.evidence.qupath import write_geojson
from gradepanel.evidence.slide_evidence import draw_evidence
from gradepanel.grading import Grader
from gradepanel.slides.regions import qupath_origin
from gradepanel.slides.slide import Box, Header

CANVAS, TILE = (4096, 1000), (200, 160)
HOT, HOT_CORNER, INK = 43, (600, 320), (40, 90, 160)


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    return write_attending_panel(tmp_path_factory.mktemp("models") / "panel")


@pytest.fixture(scope="module")
def ldm(tmp_path_factory):
    write_tiny_bundle(folder := tmp_path_factory.mktemp("models") / "ldm")
    return load_bundle(folder)


@pytest.fixture(scope="module")
def slide(tmp_path_factory):
    pixels = glass_picture(*CANVAS)
    pixels[320:480, 600:800] = INK
    return write_slide(tmp_path_factory.mktemp("slide") / "slide.tiff", pixels)


def even_bag(bundle):
    """Five rows of twenty tiles, whose attention differs by a few per cent."""
    coords = np.array([(column, row) for row in range(5) for column in range(20)]) * TILE
    features = np.random.default_rng(0).normal(0, 0.01, (len(coords), FEATURES)).astype("f4")
    facts = SlideFacts(width=CANVAS[0], height=CANVAS[1], tile_size=TILE, tiles=len(coords))
    return Bag(features, coords, bundle.manifest.recipe, facts)


def hot_bag(bundle):
    bag = even_bag(bundle)
    bag.features[HOT, :4] = 4
    return bag


def pixels_of(path):
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def yellow(pixels):
    return pixels[..., :2].min(axis=-1) - pixels[..., 2] > 70


def test_a_planted_tile_lands_on_its_place_in_every_file(slide, panel, tmp_path):
    write_evidence(slide, hot_bag(panel), panel, tmp_path)
    layer = pixels_of(tmp_path / "heatmap-overlay.png")
    assert layer.shape == (500, 2048, 4)
    assert box_of(yellow(layer)) == (300, 160, 400, 240)
    assert box_of(layer[..., 3]) == (0, 0, 2000, 400)
    assert box_of(yellow(pixels_of(tmp_path / "heatmap.png")[:500])) == (300, 160, 400, 240)

    features = json.loads((tmp_path / "heatmap.geojson").read_text())["features"]
    hot = max(features, key=lambda feature: feature["properties"]["measurements"]["Attention (even = 1)"])
    assert hot["geometry"]["coordinates"] == [[[600, 320], [800, 320], [800, 480], [600, 480], [600, 320]]]
    assert (hot["properties"]["objectType"], hot["properties"]["color"]) == ("tile", [*layer[200, 350, :3]])

    top = json.loads((tmp_path / "evidence.json").read_text())["top_tiles"][0]
    assert (top["x"], top["y"]) == HOT_CORNER
    assert top["attention"] == pytest.approx(100 * np.exp(4) / (99 + np.exp(4)), rel=0.01)
    assert levels_apart(pixels_of(tmp_path / "tile-1.png"), np.full((448, 448, 3), INK)) < 5


def test_nearly_even_attention_looks_even_and_marks_no_tile(slide, panel, tmp_path):
    write_evidence(slide, even_bag(panel), panel, tmp_path)
    for name in ("heatmap.png", "disagreement.png"):
        glass = pixels_of(tmp_path / name)[:400, 500:2000].reshape(-1, 3)
        assert np.ptp(glass, axis=0).max() <= 3


@pytest.mark.parametrize("scale", [scales.ATTENTION, scales.DISAGREEMENT])
@pytest.mark.parametrize("ground", ["white", "grey"])
def test_more_is_lighter_whatever_lies_beneath(scale, ground):
    colours = Image.fromarray(scale.colours(np.linspace(0, 1, 12))[None])
    seen = Image.alpha_composite(Image.new("RGBA", colours.size, ground), colours).convert("L")
    assert (np.diff(np.asarray(seen)[0].astype(int)) > 0).all()


def test_disagreement_shows_one_members_tile_and_not_the_one_that_all_favour(slide, panel, tmp_path):
    bag = hot_bag(panel)
    bag.features[0, 2] = 4
    write_evidence(slide, bag, panel, tmp_path)
    assert box_of(yellow(pixels_of(tmp_path / "disagreement-overlay.png"))) == (0, 0, 100, 80)


def test_members_that_share_no_tile_are_as_far_apart_as_can_be():
    attention = Attention(2 * np.eye(2), ("ada", "ben"), 2, np.zeros((2, 2), int), TILE, CANVAS)
    assert attention.disagreement.mean() == pytest.approx(np.log(2))


def test_a_cases_slides_share_one_attention(slide, panel, tmp_path):
    bags = [even_bag(panel), hot_bag(panel)]
    plain, hot = (draw_evidence(slide, bags, index, panel, tmp_path) for index in (0, 1))
    assert plain.attention_share + hot.attention_share == pytest.approx(1, abs=1e-4)
    assert plain.top_tiles[0].attention == pytest.approx(200 / (199 + np.exp(4)), rel=0.03)
    assert (hot.top_tiles[0].x, hot.top_tiles[0].y) == HOT_CORNER


def test_one_hot_tile_shows_among_200_000_that_are_smaller_than_a_pixel():
    coords = np.stack(np.divmod(np.arange(200_000), 400), axis=1) * 100
    values = np.ones(len(coords))
    values[250 * 400 + 100] = 50
    attention = Attention(values[None], (), len(coords), coords, (100, 100), (50_000, 40_000))
    layer = np.asarray(draw_overlay(attention, values, scales.ATTENTION, (100, 80))).astype(int)
    assert box_of(yellow(layer)) == (50, 20, 51, 21)
    assert layer[..., 3].all()


def test_a_focus_lands_on_its_place_in_the_map_and_on_its_own_slide_alone(slide, ldm, tmp_path):
    write_tiny_bundle(tmp_path / "model", map_network=planted_map(ldm.task, np.eye(FEATURES)[5], beyond=0.05))
    bundle, bags = load_bundle(tmp_path / "model"), [even_bag(ldm), even_bag(ldm)]
    bags[1].features[HOT, 5] = 0.3
    for index in (0, 1):
        (tmp_path / str(index)).mkdir()
    other, summary = (draw_evidence(slide, bags, index, bundle, tmp_path / str(index)) for index in (0, 1))

    assert other.focus is None
    assert (summary.focus.code, summary.focus.place.x, summary.focus.place.y) == (
        "suspicious_focus",
        *HOT_CORNER,
    )
    assert {path.name for path in (tmp_path / "1").iterdir()} == summary.files == other.files | {"focus.png"}
    assert box_of(pixels_of(tmp_path / "1/map-overlay.png")[..., 1] > 200) == (300, 160, 400, 240)
    picture = pixels_of(tmp_path / "1/focus.png")
    assert box_of(picture[..., 0] < 140) == pytest.approx(np.array([1, 1, 2, 2]) * len(picture) / 3, abs=3)
    tiles = json.loads((tmp_path / "1/heatmap.geojson").read_text())["features"]
    assert [
        n for n, tile in enumerate(tiles) if tile["properties"]["measurements"]["Chance of disease"] > 0.5
    ] == [HOT]


def test_geojson_counts_from_the_corner_of_the_scanned_area(panel, tmp_path):
    origin = qupath_origin(Header(levels=(), mpp=None, bounds=Box(500, 300, 1000, 600)))
    predicted = panel.predict(bag := hot_bag(panel))
    attention, suspicion = attention_on([bag], predicted.opinions), predicted.tile_map.suspicion
    write_geojson(attention, suspicion, origin, panel.identity, tmp_path / "tiles.geojson")
    written = json.loads((tmp_path / "tiles.geojson").read_text())
    assert written["features"][HOT]["geometry"]["coordinates"][0][0] == [100, 20]
    assert written["gradepanel"]["origin"] == [500, 300]


def test_only_a_demonstration_gets_a_line_that_says_so(slide, ldm, tmp_path):
    real = replace(ldm, manifest=ldm.manifest.model_copy(update={"demonstration": False}))
    for name, bundle in (("real", real), ("demonstration", ldm)):
        write_evidence(slide, even_bag(ldm), bundle, tmp_path / name)
    plain, marked = (pixels_of(tmp_path / name / "heatmap.png") for name in ("real", "demonstration"))
    assert marked[len(plain) :].min() < 100


def test_bags_that_cannot_be_placed_on_the_slide_are_refused(slide, panel, tmp_path):
    bag = even_bag(panel)
    for unplaced in (random_bag(panel.manifest.recipe), pool_bags([bag, bag])):
        with pytest.raises(EvidenceError, match="where its tiles lie"):
            write_evidence(slide, unplaced, panel, tmp_path)
    with pytest.raises(EvidenceError, match="another size"):
        write_evidence(
            slide, replace(bag, slide=bag.slide.model_copy(update={"width": 5000})), panel, tmp_path
        )
    assert not list(tmp_path.iterdir())


def test_a_second_run_replaces_all_earlier_evidence_and_nothing_else(slide, panel, ldm, tmp_path):
    write_evidence(slide, hot_bag(panel), panel, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    write_evidence(slide, hot_bag(ldm), ldm, tmp_path)
    kept = {"notes.txt", "evidence.json", "heatmap.png", "heatmap-overlay.png", "heatmap.geojson"}
    kept |= {"map.png", "map-overlay.png"}
    assert {path.name for path in tmp_path.iterdir()} == kept | {f"tile-{rank}.png" for rank in range(1, 9)}
    assert json.loads((tmp_path / "evidence.json").read_text())["model"]["name"] == "ldm"


@pytest.mark.parametrize("name", ["heatmap.png", "evidence.json"])
def test_a_users_file_of_the_same_name_is_never_replaced(slide, ldm, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(EvidenceError, match=name):
        write_evidence(slide, even_bag(ldm), ldm, tmp_path)
    with pytest.raises(EvidenceError, match="can't be written"):
        write_evidence(slide, even_bag(ldm), ldm, tmp_path / name)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "{}"}


def test_the_heatmap_of_a_real_biopsy_lies_on_its_tissue(real_data, ldm, tmp_path):
    biopsy = real_data / "slides" / "prostate-biopsy.tiff"
    write_evidence(biopsy, Grader("cpu").embed(biopsy, ldm), ldm, tmp_path)
    covered = pixels_of(tmp_path / "heatmap-overlay.png")[..., 3] > 0
    tissue = slide_overview(biopsy, 2048)[..., 1] < 180
    assert covered[tissue].mean() > 0.99
    assert covered.mean() < 0.8
