import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from tests.support import presets
from tests.support.cohorts import QUICK
from tests.support.models import random_tiles
from tests.support.presets import PX
from tests.support.slides import tissue_picture, write_slide

from gradepanel import Grader, read_bag
from gradepanel.bags.storage import write_bag
from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.fidelity import measure_fidelity
from gradepanel.errors import BagError, EncoderError
from gradepanel.recipe import Recipe
from gradepanel.slides.opener import open_slide
from gradepanel.slides.tiling import tile_slide
from gradepanel.tasks.task import Task
from gradepanel_training import embed, read_ratings, train
from gradepanel_training.bundles.card import CARD
from gradepanel_training.cohorts.cohort import load_cohort
from gradepanel_training.encoders.native_scale import subtiles_for
from gradepanel_training.encoders.precision.conversion import convert_encoder
from gradepanel_training.encoders.presets import preset_named

TASK = Task(name="slides", classes=("a", "b"), mpp=0.96, tile_px=PX, normalise_stain=False)
FINER = TASK.model_copy(update={"mpp": 0.48})


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    root = tmp_path_factory.mktemp("scale")
    makers = presets.h_optimus_0(root / "model")
    write_slide(root / "slide.tiff", tissue_picture(700, 700, 0))
    embed(root / "slide.tiff", TASK, root / "model", root / "bags")
    return root, makers


def trained_on_bags_like(bag, task, folder, encoder):
    """Only the features are made up, so the bundle has the real recipe and encoder."""
    random, cases = np.random.default_rng(0), range(100)
    (folder / "bags").mkdir()
    for case in cases:
        noise = random.standard_normal(bag.features.shape, np.float32)
        write_bag(replace(bag, features=noise + 3 * (case % 2), source=str(case)), folder / f"bags/{case}.h5")
    (table := folder / "ratings.csv").write_text(
        "case,Ann\n" + "".join(f"{n},{'ab'[n % 2]}\n" for n in cases)
    )
    options = {"method": "hod", "settings": QUICK, "encoder": str(encoder)}
    return train(read_ratings(table, task), folder / "bags", folder / "bundle", **options)


@pytest.mark.parametrize(
    ("name", "task_mpp", "subtiles"),
    [
        ("uni", 0.48, 1),
        ("uni", 0.96, 2),
        ("uni", 1, 2),
        ("uni", 2, 4),
        ("virchow2", 0.96, 1),
        ("midnight", 2.4, 1),
    ],
)
def test_a_tile_is_divided_only_as_far_as_its_encoder_needs(name, task_mpp, subtiles):
    assert subtiles_for(name, preset_named(name).native_mpp, task_mpp) == subtiles


@pytest.mark.parametrize("task_mpp", [0.25, 0.7, 8])
def test_a_scale_that_no_division_reaches_names_the_option(task_mpp):
    with pytest.raises(EncoderError, match=r"trained at 0\.5 µm/px.*--no-native-scale"):
        subtiles_for("uni", (0.5, 0.5), task_mpp)


def test_a_preset_sees_the_tasks_tiles_at_its_own_scale(embedded):
    root, _ = embedded
    bag = read_bag(root / "bags/slide.h5")
    with open_slide(root / "slide.tiff") as slide:
        tasks_own = tile_slide(slide, PX, 0.96)
    assert (bag.recipe.mpp, bag.recipe.encoder.tile_px) == (0.48, 2 * PX)
    assert bag.slide.tile_size == pytest.approx(tasks_own.facts.tile_size, abs=1)
    np.testing.assert_allclose(bag.coords, tasks_own.coords, atol=3)


def test_a_tiles_features_are_the_mean_of_the_makers_on_its_quarters(embedded):
    root, makers = embedded
    quarters = random_tiles(12, PX)
    tiles = np.stack(
        [np.vstack([np.hstack(four[:2]), np.hstack(four[2:])]) for four in np.split(quarters, 3)]
    )
    with torch.no_grad():
        expected = makers(quarters).reshape(3, 4, -1).mean(1)
    np.testing.assert_allclose(Encoder(root / "bags/encoder", "cpu").embed(tiles), expected, atol=1e-4)


def test_an_int8_graph_keeps_the_subtiles(embedded, tmp_path):
    tiles, original = random_tiles(16, 2 * PX), embedded[0] / "bags/encoder"
    spec = convert_encoder(folder := shutil.copytree(original, tmp_path / "encoder"), "int8", tiles, "cpu")
    assert Recipe.for_task(TASK, spec).mpp == 0.48
    assert (
        measure_fidelity(
            *(Encoder(each, "cpu").embed(tiles[:2]) for each in (folder, original))
        ).lowest_cosine
        > 0.99
    )


def test_bags_of_subtiles_train_a_bundle_that_grades_slides_in_the_same_tiles(embedded, tmp_path):
    root, _ = embedded
    bag = read_bag(root / "bags/slide.h5")
    bundle = trained_on_bags_like(bag, TASK, tmp_path, root / "bags/encoder")

    graded = Grader("cpu").embed(root / "slide.tiff", bundle)

    np.testing.assert_array_equal(graded.coords, bag.coords)
    np.testing.assert_allclose(graded.features, bag.features, atol=1e-5)
    assert bundle.verdict(graded).outcome == "graded"
    card = (bundle.folder / CARD).read_text()
    assert "2 × 2 subtiles averaged" in card
    assert "this export of it sees" not in card
    with pytest.raises(BagError, match="another task"):
        load_cohort(read_ratings(tmp_path / "ratings.csv", FINER), tmp_path / "bags")


def test_an_export_is_not_used_in_another_way_than_it_was_made(embedded, tmp_path):
    root, _ = embedded
    slide, model, bags = root / "slide.tiff", root / "model", root / "bags"
    said = []
    assert embed(slide, TASK, f"h-optimus-0:{model}", bags, report=said.append).already_there == 1
    assert "2 × 2 finer ones, which is 4 times the work" in said[0]
    with pytest.raises(EncoderError, match=r"would see the task's tiles at 0\.24"):
        embed(slide, FINER, bags / "encoder", tmp_path / "finer")
    with pytest.raises(BagError, match="at the task's scale"):
        embed(slide, TASK, model, bags, native_scale=False)
    with pytest.raises(BagError, match="another folder"):
        embed(slide, TASK, f"plain:{model}", bags)


def test_an_export_at_the_tasks_scale_keeps_it_and_says_so(embedded, tmp_path):
    root, _ = embedded
    first = embed(root / "slide.tiff", TASK, root / "model", tmp_path, native_scale=False)
    said = []
    again = embed(root / "slide.tiff", TASK, tmp_path / "encoder", tmp_path, report=said.append)
    assert (first.recipe.mpp, first.recipe.encoder.tile_px, again.already_there) == (0.96, PX, 1)
    assert "trained at 0.5 µm/px, but this export of it sees 0.96" in said[0]


def test_a_bundle_whose_encoder_is_off_its_scale_says_so_on_its_card(embedded, tmp_path):
    root, _ = embedded
    bag, coarser = read_bag(root / "bags/slide.h5"), TASK.model_copy(update={"mpp": 1.92})
    bag = replace(bag, recipe=Recipe.for_task(coarser, bag.recipe.encoder))
    bundle = trained_on_bags_like(bag, coarser, tmp_path, root / "bags/encoder")
    assert "trained at 0.5 µm/px, but this export of it sees 0.96" in (bundle.folder / CARD).read_text()
