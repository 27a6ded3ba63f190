import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from tests.support.encoders import write_tiny_encoder
from tests.support.slides import glass_picture, levels_apart
from tests.support.stains import OTHER_LABS, of_dyes, restained

from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.stain import normalise_stain
from gradepanel.recipe import Recipe
from gradepanel.slides.patches import load_patch
from gradepanel.tasks.task_files import load_task
from gradepanel_training.simulation.cases import draw_cases
from gradepanel_training.simulation.pictures import draw_patch

GLEASON = load_task("gleason")


@pytest.fixture(scope="module")
def tile():
    return draw_patch(GLEASON, draw_cases(GLEASON, 1)[0])


@pytest.mark.parametrize("lab", OTHER_LABS)
def test_real_tissue_in_another_labs_stain_becomes_the_same_picture(real_data, lab):
    tiles = [load_patch(path, 224) for path in sorted((real_data / "gleason/images").iterdir())[::16]]
    pairs = [(tile, restained(tile, OTHER_LABS[lab])) for tile in tiles]
    before = np.mean([levels_apart(*pair) for pair in pairs])
    after = np.mean([levels_apart(*map(normalise_stain, pair)) for pair in pairs])
    assert after < min(5, before / 3)


def test_the_glass_beside_a_sliver_changes_neither_it_nor_itself(tile):
    sliver = glass_picture(224, 224)
    sliver[:30] = tile[:30]
    normalised = normalise_stain(sliver)
    assert levels_apart(normalised[:30], normalise_stain(tile)[:30]) < 12
    assert normalised[30:].min() > 235
    assert normalise_stain(glass_picture(224, 224)).min() > 235


def test_a_stain_that_is_not_h_and_e_is_not_passed_off_as_one(tile):
    brown = restained(tile, of_dyes(np.array([[0, 0, 1], [0, 0, 1], [0, 0, 1]])))
    grey = tile[..., [1, 1, 1]]
    assert all(np.array_equal(normalise_stain(each), each) for each in (brown, grey))


@given(arrays(np.uint8, (17, 17, 3)))
def test_any_picture_gives_a_picture(pixels):
    normalised = normalise_stain(pixels)
    assert (normalised.shape, normalised.dtype) == (pixels.shape, np.uint8)


def test_the_numbers_that_stored_recipes_rely_on_do_not_move():
    ramps = np.mgrid[:32, :32].transpose(1, 2, 0) / 31 @ [[0.7, 0.8, 0.3], [0.1, 0.9, 0.2]]
    normalised = normalise_stain(np.rint(240 * np.exp(-ramps)).astype(np.uint8))
    assert normalised[[0, 31, 0, 31], [0, 0, 31, 31]].ravel() == pytest.approx(
        [245, 245, 245, 134, 136, 182, 225, 100, 198, 123, 56, 147], abs=1
    )


@pytest.mark.parametrize("batch_size", [None, 4])
def test_an_encoder_normalises_only_if_its_folder_says_so(tile, tmp_path, batch_size):
    raw = write_tiny_encoder(tmp_path)
    plain, tiles = Encoder(tmp_path, "cpu"), np.stack([tile, restained(tile, OTHER_LABS["density × 1.6"])])
    (tmp_path / "encoder.json").write_text(raw.model_copy(update={"stain": "normalised"}).model_dump_json())
    normalising = Encoder(tmp_path, "cpu", batch_size=batch_size)
    expected = plain.embed(np.stack([normalise_stain(each) for each in tiles]))
    assert normalising.embed(tiles) == pytest.approx(expected, abs=1e-4)
    assert plain.embed(tiles) != pytest.approx(expected, abs=0.1)
    assert Recipe.for_task(GLEASON, raw).key != Recipe.for_task(GLEASON, normalising.spec).key
