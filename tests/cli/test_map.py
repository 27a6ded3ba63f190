"""`map`, `attach`, `train-map` and `--tiles-from`, on slides whose dark stretches stand for tumour."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tests.support.bundles import write_tiny_bundle
from tests.support.encoders import write_tiny_encoder
from tests.support.slides import glass_picture, tissue_picture, write_slide
from typer.testing import CliRunner

from gradepanel import GradepanelError, Grader, load_bundle, load_map, read_bag, write_bag
from gradepanel_cli.main import app

TINTS = {"benign": (1, 1, 1), "G3": (0.8, 0.8, 0.9), "G4": (0.85, 0.6, 0.75), "G5": (0.55, 0.45, 0.7)}
QUICK = "--method hod --set epochs=40 --set fold_models=2"
PX = 256
"""A patch, at 0.5 µm/px."""


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def patch(name, seed):
    return (tissue_picture(PX, PX, seed) * TINTS[name]).astype(np.uint8)


def write_core(path, names, seed=0):
    """A core that is four patches wide, with a column of them for each name."""
    pixels = glass_picture(PX * (len(names) + 2), 6 * PX)
    columns = [np.vstack([patch(name, seed + at + row) for row in range(4)]) for at, name in enumerate(names)]
    pixels[PX:-PX, PX:-PX] = np.hstack(columns)
    return write_slide(path, pixels)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(folder := tmp_path_factory.mktemp("work"))
        for name in ("images", "slides"):
            Path(name).mkdir()
        rows = [(f"p{number}.png", name) for number, name in enumerate(list(TINTS) * 30)]
        for number, (file, name) in enumerate(rows):
            Image.fromarray(patch(name, 1000 + number)).save(f"images/{file}")
        Path("patches.csv").write_text("case,pathologist\n" + "\n".join(map(",".join, rows)))
        Path("small.toml").write_text('extends = "gleason"\nname = "small"\nmpp = 2.0\ntile_px = 64\n')
        write_tiny_encoder(Path("small-encoder"), tile_px=64)
        run("embed images --task small.toml --encoder small-encoder --slide-mpp 0.5 --out patch-bags")
        run(f"train patches.csv --features patch-bags --task small.toml {QUICK} --out models/patches")
        write_core("slides/a.tiff", ["benign"] * 6 + ["G4"] * 7 + ["G3"] * 3 + ["benign"] * 4)
        write_core("slides/b.tiff", ["benign"] * 20)
        shutil.copytree(Path(__file__).parents[1] / "release/format-1/models/ldm", "models/slides")
        yield folder


def test_a_model_of_patches_maps_slides_at_the_patches_size(work):
    cancer, benign = lines(result := run("map slides --model patches --json --out maps"))
    assert "The pictures and outlines are in maps." in result.stderr
    extent = cancer["extent"]
    assert (cancer["path"], extent["score"]) == ("slides/a.tiff", "4+3")
    assert extent["shares"] == pytest.approx({"G3": 0.3, "G4": 0.7, "G5": 0}, abs=0.01)
    assert (extent["tissue_length_mm"], extent["tumour_length_mm"]) == pytest.approx((2.56, 1.28), abs=0.04)
    assert extent["tumour_mm2"] / extent["tissue_mm2"] == pytest.approx(0.5, abs=0.01)
    assert [focus["name"] for focus in cancer["foci"]] == ["G4", "G3"]
    assert [benign["extent"][key] for key in ("tumour_mm2", "tumour_length_mm", "score")] == [0, 0, None]
    assert json.loads(Path("maps/a/extent.json").read_text())["extent"] == extent
    assert Grader().measure("slides/a.tiff", load_map("models/patches")).model_dump(mode="json") == extent
    assert "No whole slide was measured" in Path("models/patches/model-card.html").read_text()


def test_a_slide_that_cannot_be_read_costs_only_its_own_line(work):
    Path("broken.svs").write_bytes(b"no slide")
    result = run("map broken.svs slides/b.tiff --model patches --json")
    assert [(each["outcome"], each["extent"] is None) for each in lines(result)] == [
        ("not_gradable", True),
        ("mapped", False),
    ]


def test_a_users_own_outlines_are_never_replaced(work):
    Path("mine/a").mkdir(parents=True)
    Path("mine/a/outlines.geojson").write_text("my own")
    result = run("map slides/a.tiff --model patches --out mine")
    assert (result.exit_code, Path("mine/a/outlines.geojson").read_text()) == (1, "my own")
    assert "Gleason score by area: 4+3" in result.stdout


def test_a_model_of_slides_alone_measures_only_tissue_and_says_so(work):
    result = run("map slides/a.tiff --model slides --json")
    assert lines(result)[0]["extent"]["tumour_mm2"] is None
    assert "Only the tissue is measured" in result.stderr


def test_a_map_with_its_own_scale_is_attached_to_a_model_of_the_first_release(work):
    run("attach --model slides --map patches --out models/both")
    (verdict,) = lines(run("grade slides/a.tiff --model both --json --evidence evidence"))
    assert verdict["extent"] == lines(run("map slides/a.tiff --model both --json"))[0]["extent"]
    (before,) = lines(run("grade slides/a.tiff --model slides --json"))
    assert (verdict["distribution"], verdict["extent"]["score"]) == (before["distribution"], "4+3")
    assert all(reason in verdict["reasons"] for reason in before["reasons"])
    assert {"patterns.png", "outlines.geojson"} <= {path.name for path in Path("evidence/a").iterdir()}

    bundle = load_bundle("models/both")
    write_bag(bag := Grader().embed("slides/a.tiff", bundle), "whole.h5")
    assert bundle.verdict(read_bag("whole.h5")).model_dump(mode="json") == verdict
    alone = bundle.verdict(replace(bag, companions=()))
    assert (alone.reasons[-1].code, alone.extent.tumour_mm2) == ("not_mapped", None)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("attach --model patches --map patches --out x", "does not grade slides"),
        ("attach --model slides --map slides --out x", "a model of patches or of outlines"),
        ("attach --model slides --map patches --out models/slides", "new folder"),
        ("attach --model barrett --map patches --out x", "needs a map of NDBE"),
        (
            "embed images --task small.toml --encoder small-encoder --tiles-from patches --out x",
            "grades patches",
        ),
    ],
)
def test_what_does_not_fit_is_refused(work, command, words):
    if not Path("barrett").exists():
        write_tiny_bundle(Path("barrett"), task="barrett")
    with pytest.raises(GradepanelError, match=words):
        run(command)


def test_a_map_chooses_the_tiles_that_are_pooled_in_training_and_in_grading(work):
    Path("cohort").mkdir()
    Path("drawn").mkdir()
    random, rows = np.random.default_rng(0), ["case,pathologist"]
    for number in range(30):
        name, start = ("G3", "G5")[number % 2], int(random.integers(5))
        write_core(
            f"cohort/s{number}.tiff", ["benign"] * start + [name] * 4 + ["benign"] * (6 - start), 50 * number
        )
        mask = np.zeros((6, 12), np.uint8)
        mask[1:5, 1 + start : 5 + start] = 1
        Image.fromarray(mask.repeat(16, 0).repeat(16, 1)).save(f"drawn/s{number}.png")
        rows.append(f"s{number},{('GG1', 'GG5')[number % 2]}")
    Path("cohort.csv").write_text("\n".join(rows))
    Path("fine.toml").write_text('extends = "isup"\nmpp = 2.0\ntile_px = 64\n')
    run("embed cohort --task fine.toml --encoder small-encoder --out all")
    options = "--label 1=epithelium --unmarked stroma --table cohort.csv --table-task isup"
    result = run(f"train-map --outlines drawn {options} --features all --task epithelium --out glands")
    assert "Dice for epithelium" in result.stdout
    assert "The map can choose tiles." in " ".join(result.stdout.split())
    assert lines(run("map slides/a.tiff --model glands --json"))[0]["extent"]["tumour_mm2"] is None
    with pytest.raises(GradepanelError, match="only maps slides"):
        run("grade slides/a.tiff --model glands")
    with pytest.raises(GradepanelError, match="Embed into another folder"):
        run("embed cohort --task fine.toml --encoder small-encoder --tiles-from glands --out all")

    run("embed cohort --task fine.toml --encoder small-encoder --tiles-from glands --out chosen")
    run(f"train cohort.csv --features chosen --task fine.toml {QUICK} --set pooling=all --out models/chosen")
    bundle, bag, plain = load_bundle("models/chosen"), read_bag("chosen/s1.h5"), read_bag("all/s1.h5")
    assert (len(bag.features), bag.recipe.key != plain.recipe.key) == (len(plain.features), True)
    assert 16 <= bag.chosen.sum() <= 28 < len(bag.chosen)
    assert np.array_equal(bundle.predict(bag).pooled, np.flatnonzero(bag.chosen))
    assert Grader().grade("cohort/s1.tiff", bundle) == bundle.verdict(bag)
    with pytest.raises(GradepanelError, match="tiles chosen by glands"):
        bundle.verdict(plain)
    run("embed slides --task fine.toml --encoder models/chosen/encoder --out later")
    assert bundle.verdict(read_bag("later/a.h5")) == Grader().grade("slides/a.tiff", bundle)


def test_a_map_of_another_scale_chooses_the_tiles_that_overlap_what_it_finds(work):
    run("embed slides --task isup --encoder models/slides/encoder --tiles-from patches --out coarse")
    bag = read_bag("coarse/a.h5")
    left, top = bag.coords.T
    side = bag.slide.tile_size[0]
    expected = (left + side > 7 * PX) & (left < 17 * PX) & (top + side > PX) & (top < 5 * PX)
    assert np.array_equal(bag.chosen, expected)
