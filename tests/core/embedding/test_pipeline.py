import threading

import numpy as np
import pytest
from PIL import Image
from tests.support.encoders import write_tiny_encoder
from tests.support.slides import corrupt_tiles, refusal_of, tiles_of, tissue_picture, write_slide

from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.pipeline import embed_slide, embed_tiles
from gradepanel.errors import EncoderError
from gradepanel.recipe import Recipe
from gradepanel.slides.opener import open_slide
from gradepanel.slides.patches import load_patch
from gradepanel.slides.tiling import tile_slide

PICTURE = tissue_picture(1024, 768)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    write_tiny_encoder(folder, tile_px=96)
    return Encoder(folder, "cpu")


@pytest.fixture
def recipe(encoder):
    return Recipe(encoder=encoder.spec, unit="slide", mpp=1.0)


@pytest.fixture
def path(tmp_path):
    return write_slide(tmp_path / "a.tif", PICTURE)


def test_a_bag_holds_each_tiles_features_at_its_position(path, recipe, encoder):
    steps = []
    bag = embed_slide(path, recipe, encoder, progress=lambda *step: steps.append(step))
    assert bag.coords.tolist() == [[x, y] for y in range(0, 768, 192) for x in range(0, 1024, 192)]
    assert np.array_equal(bag.features, encoder.embed(tiles_of(path, tile_px=96)[1]))
    assert (bag.slide.width, bag.slide.height, bag.slide.tiles, bag.slide.mpp) == (1024, 768, 24, 0.5)
    assert (bag.recipe, bag.findings, bag.slide.simulated) == (recipe, (), False)
    assert steps == [(done, 24) for done in range(25)]


def test_the_number_of_threads_changes_nothing(path, encoder):
    def features(threads):
        with open_slide(path) as slide:
            return embed_tiles(tile_slide(slide, 96, 1.0), encoder, threads, lambda *step: None)[0]

    assert np.array_equal(features(1), features(7))


def test_a_cards_batches_give_the_bag_that_single_tiles_give(path, recipe, encoder, tmp_path):
    write_tiny_encoder(tmp_path / "same", tile_px=96)
    corrupt_tiles(path, [0])
    steps, batched = [], Encoder(tmp_path / "same", "cpu", batch_size=10)
    bag = embed_slide(path, recipe, batched, progress=lambda done, total: steps.append(done))
    expected = embed_slide(path, recipe, encoder)
    np.testing.assert_allclose(bag.features, expected.features, atol=1e-6)
    assert (bag.coords.tolist(), bag.findings) == (expected.coords.tolist(), expected.findings)
    assert steps == [0, 10, 20, 24]


def test_an_error_in_the_progress_callback_stops_every_thread(path, recipe, encoder):
    def cancel(done, total):
        if done == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        embed_slide(path, recipe, encoder, progress=cancel)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("embed")]


def test_a_simulated_slide_says_so(tmp_path, recipe, encoder):
    path = write_slide(tmp_path / "a.tif", PICTURE, software="gradepanel simulate")
    assert embed_slide(path, recipe, encoder).slide.simulated


@pytest.mark.parametrize("downsamples", [(1,), (1, 4)])
def test_one_corrupt_tile_is_a_finding_and_the_rest_is_embedded(tmp_path, recipe, encoder, downsamples):
    path = write_slide(tmp_path / "a.tif", PICTURE, downsamples=downsamples)
    sound = embed_slide(path, recipe, encoder)
    corrupt_tiles(path, [0])
    bag = embed_slide(path, recipe, encoder)
    (finding,) = bag.findings
    assert (finding.code, finding.value) == ("tiles_lost", pytest.approx(256**2 / (24 * 192**2)))
    assert bag.slide.tiles == len(bag.features) == len(bag.coords) == 23
    assert np.array_equal(bag.features[-12:], sound.features[-12:])


@pytest.mark.parametrize("downsamples", [(1,), (1, 4)])
@pytest.mark.parametrize("count", [4, 12])
def test_a_slide_with_much_damage_is_unreadable(tmp_path, recipe, encoder, downsamples, count):
    path = write_slide(tmp_path / "a.tif", PICTURE, downsamples=downsamples)
    corrupt_tiles(path, range(count))
    assert refusal_of(embed_slide, path, recipe, encoder).code == "unreadable"


def test_a_region_keeps_only_the_tiles_that_it_touches(path, recipe, encoder):
    whole = embed_slide(path, recipe, encoder)
    region = path.with_name("region.geojson")
    region.write_text('{"type": "Polygon", "coordinates": [[[200, 10], [400, 10], [400, 50]]]}')
    bag = embed_slide(path, recipe, encoder, region=region)
    assert bag.coords.tolist() == [[192, 0], [384, 0]]
    assert np.array_equal(bag.features, whole.features[1:3])
    assert bag.slide.tissue_mm2 == pytest.approx(2 * 0.096**2, rel=0.1)

    region.write_text('{"type": "Polygon", "coordinates": [[[2000, 10], [4000, 10], [4000, 50]]]}')
    reason = refusal_of(embed_slide, path, recipe, encoder, region=region)
    assert reason.code == "no_tissue"
    assert "region" in reason.message


def test_a_patch_is_a_bag_of_one_tile(tmp_path, encoder):
    Image.fromarray(PICTURE).save(tmp_path / "a.png")
    bag = embed_slide(tmp_path / "a.png", Recipe(encoder=encoder.spec, unit="patch", mpp=0.96), encoder)
    assert np.array_equal(bag.features, encoder.embed(load_patch(tmp_path / "a.png", 96)[None]))
    assert (bag.coords.tolist(), bag.slide.tiles, bag.slide.mpp) == ([[128, 0]], 1, None)


def test_a_bag_is_never_stamped_with_a_recipe_that_did_not_make_it(path, recipe, encoder):
    other = write_tiny_encoder(path.parent / "other", tile_px=96, seed=1)
    with pytest.raises(EncoderError, match="not the one"):
        embed_slide(path, recipe.model_copy(update={"encoder": other}), encoder)
