import tracemalloc

import cv2
import numpy as np
import pytest
import simplejpeg
import tifffile
from tests.support.slides import (
    glass_picture,
    levels_apart,
    read_tile_at,
    slide_overview,
    tiles_of,
    tissue_picture,
    write_slide,
)


@pytest.mark.parametrize("downsamples", [(1,), (1, 4)])
@pytest.mark.parametrize(("max_px", "shape"), [(50, (50, 30)), (300, (300, 180)), (9000, (1500, 900))])
def test_the_overview_is_the_whole_canvas_shrunk(tmp_path, downsamples, max_px, shape):
    pixels = glass_picture(900, 1500)
    pixels[1200:, 600:] = tissue_picture(300, 300)
    overview = slide_overview(write_slide(tmp_path / "a.tif", pixels, None, downsamples=downsamples), max_px)
    assert levels_apart(overview, cv2.resize(pixels, shape[::-1], interpolation=cv2.INTER_AREA)) < 2


@pytest.mark.parametrize("mpp", [0.25, 0.486, 0.52])
def test_a_bags_position_leads_back_to_the_tile_that_was_embedded(tmp_path, mpp):
    path = write_slide(tmp_path / "a.tif", tissue_picture(1000, 950), mpp)
    tiling, tiles = tiles_of(path)
    for (x, y), tile in zip(tiling.coords.tolist(), tiles, strict=True):
        assert np.array_equal(read_tile_at(path, x, y, tiling.facts.tile_size, 224), tile)


def test_a_slide_with_one_level_is_never_held_in_memory_whole(tmp_path):
    side, chunk = 16_384, simplejpeg.encode_jpeg(tissue_picture(512, 512), colorsubsampling="420")
    layout = {"shape": (side, side, 3), "dtype": "uint8", "tile": (512, 512), "compression": "jpeg"}
    tifffile.imwrite(tmp_path / "a.tif", iter([chunk] * 32**2), **layout)
    tracemalloc.start()
    try:
        assert slide_overview(tmp_path / "a.tif", 512).max() < 250
        assert tracemalloc.get_traced_memory()[1] < 3 * side**2 / 20
    finally:
        tracemalloc.stop()
