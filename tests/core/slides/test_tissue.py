import cv2
import numpy as np
import pytest
from tests.support.slides import (
    corrupt_tiles,
    glass_picture,
    levels_apart,
    refusal_of,
    tiles_of,
    tissue_picture,
    write_slide,
)


def cells_of(tmp_path, pixels):
    return tiles_of(write_slide(tmp_path / "a.tif", pixels))[0].cells.tolist()


@pytest.mark.parametrize(
    ("name", "slide_mpp", "mm2"),
    [
        ("prostate-biopsy.tiff", None, 1.2),
        ("skin.svs", None, 0.6),
        ("big-endian.ome.tif", None, 0.25**2),
        ("no-scale-jpeg2000.svs", 0.5, 2.5),
    ],
)
def test_real_slides_have_their_known_area_of_tissue(real_data, name, slide_mpp, mm2):
    tiling, _ = tiles_of(real_data / "slides" / name, slide_mpp=slide_mpp)
    assert tiling.facts.tissue_mm2 == pytest.approx(mm2, rel=0.1)


def test_the_same_tissue_in_another_format_gives_nearly_the_same_tiles(real_data):
    first, first_tiles = tiles_of(real_data / "slides" / "skin.svs")
    second, second_tiles = tiles_of(real_data / "slides" / "skin-wrong-scale.tiff", slide_mpp=0.499)
    assert np.array_equal(first.coords, second.coords)
    assert levels_apart(first_tiles, second_tiles) < 4, "the second file was compressed again"


def test_a_pale_section_is_kept_beside_a_dark_one(tmp_path):
    pixels = glass_picture(1344, 448)
    tissue = tissue_picture(300, 300)
    pixels[70:370, 70:370] = tissue * 0.6
    pixels[70:370, 970:1270] = 243 - (243 - tissue.astype(float)) * 0.2
    assert cells_of(tmp_path, pixels) == [[0, 0], [0, 2]]


def test_a_slide_of_nothing_but_pale_tissue_is_all_kept(tmp_path):
    pale = (243 - (243 - tissue_picture(896, 896).astype(float)) * 0.2).astype(np.uint8)
    assert tiles_of(write_slide(tmp_path / "a.tif", pale))[0].facts.tissue_mm2 == pytest.approx(0.2, rel=0.05)


def test_a_fragment_of_a_few_cells_is_kept_and_a_speck_is_not(tmp_path):
    pixels = glass_picture(1344, 448)
    pixels[200:250, 200:250] = tissue_picture(50, 50)
    pixels[200:208, 1100:1108] = (96, 60, 140)
    assert cells_of(tmp_path, pixels) == [[0, 0]]


def test_a_tile_with_a_sliver_of_tissue_is_kept(tmp_path):
    pixels = glass_picture(1344, 448)
    pixels[100:300, 254:454] = tissue_picture(200, 200)
    assert cells_of(tmp_path, pixels) == [[0, 0], [0, 1]]


@pytest.mark.parametrize("colour", [(255, 255, 255), (243, 243, 243), (238, 234, 215), (240, 230, 238)])
def test_noisy_glass_has_no_tissue_whatever_its_tint(tmp_path, colour):
    noisy = glass_picture(700, 700, colour) + np.random.default_rng(0).normal(0, 5, (700, 700, 3))
    assert refusal_of(cells_of, tmp_path, noisy.clip(0, 255).astype(np.uint8)).code == "no_tissue"


def test_a_grey_shadow_and_black_fill_are_not_tissue(tmp_path):
    pixels = glass_picture(3584, 448)
    cv2.circle(pixels, (680, 224), 180, (140, 141, 142), -1)
    pixels = cv2.blur(pixels, (41, 41))
    pixels[100:300, 100:300] = tissue_picture(200, 200)
    pixels[:, 1000:] = 0
    assert cells_of(tmp_path, pixels) == [[0, 0]]


def test_bright_cells_on_black_are_not_brightfield(tmp_path):
    pixels = np.zeros((901, 901, 3), np.uint8)
    pixels[tissue_picture(901, 901)[..., 0] < 120] = (40, 90, 255)
    assert refusal_of(cells_of, tmp_path, pixels).code == "not_brightfield"


def test_damage_to_a_coarse_level_hides_no_tissue(tmp_path):
    pixels = glass_picture(1344, 448)
    pixels[100:300, 100:300] = tissue_picture(200, 200)
    path = write_slide(tmp_path / "a.tif", pixels)
    corrupt_tiles(path, [0], page=1)
    assert tiles_of(path)[0].cells.tolist() == [[0, 0]]
