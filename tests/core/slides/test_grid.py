import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.slides import write_slide

from gradepanel.slides.grid import Grid
from gradepanel.slides.opener import open_slide
from gradepanel.slides.plane import Plane
from gradepanel.slides.slide import Box, downsample_of

NOISE = np.random.default_rng(0).integers(0, 256, (320, 416, 3), np.uint8)


def pairs(values):
    return st.tuples(values, values)


grids = st.builds(
    Grid.snapped,
    pairs(st.integers(1, 6000)),
    pairs(st.floats(200, 1000)),
    pairs(st.sampled_from([1.0, 2.0, 3.0, 4.0, 4.0321])),
)


@given(grids)
def test_tiles_cover_the_canvas_with_no_gap_and_no_drift(grid):
    rows, columns = grid.shape
    corners = grid.corners(np.argwhere(np.ones(grid.shape))).reshape(rows, columns, 2)
    for starts, size, side in zip(
        (corners[0, :, 0], corners[:, 0, 1]), grid.tile_size, grid.canvas, strict=True
    ):
        assert np.abs(starts - np.arange(len(starts)) * size).max() <= 0.5
        assert (len(starts) - 1) * size < side <= len(starts) * size + 0.01


@given(pairs(st.floats(200, 1000)), pairs(st.floats(1, 8)))
def test_snapping_moves_a_side_by_at_most_half_a_pixel_of_the_plane(wanted, downsample):
    snapped = Grid.snapped((1000, 1000), wanted, downsample).tile_size
    assert (np.abs(np.subtract(snapped, wanted)) <= np.divide(downsample, 2) + 1e-9).all()


@given(grids, pairs(st.integers(1, 200)), pairs(st.floats(0, 0.999)))
def test_a_mask_pixel_counts_for_exactly_the_tiles_that_it_overlaps(grid, mask_size, place):
    mask = np.zeros(mask_size[::-1], bool)
    x, y = (int(share * side) for share, side in zip(place, mask_size, strict=True))
    mask[y, x] = True
    counts = grid.counts(mask)
    step = np.divide(grid.canvas, mask_size)
    assert counts.any()
    for row, column in itertools.product(*map(range, grid.shape)):
        corner = np.multiply((column, row), grid.tile_size)
        overlap = np.minimum(corner + grid.tile_size, (x + 1, y + 1) * step) - np.maximum(
            corner, (x, y) * step
        )
        if overlap.min() > 0.01 or overlap.min() <= 0:
            assert counts[row, column] == (overlap.min() > 0)


@given(
    pairs(st.integers(2000, 200_000)),
    st.sampled_from([2, 3, 4, 16, 32]),
    st.sampled_from([np.floor, np.ceil]),
)
def test_a_rounded_level_size_gives_the_whole_downsample(size, factor, rounding):
    level_size = tuple(int(rounding(side / factor)) for side in size)
    assert downsample_of(level_size, size) == (factor, factor)


@pytest.fixture(scope="module", params=[{"tile": (48, 80)}, {"tile": None, "rowsperstrip": 7}], ids=str)
def noise_slide(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("noise") / "a.tif"
    with open_slide(write_slide(path, NOISE, downsamples=(1,), compression=None, **request.param)) as slide:
        yield slide


@given(st.sampled_from([1, 2, 4, 16]), pairs(st.integers(-10, 40)), pairs(st.integers(1, 40)))
def test_any_box_is_the_area_average_of_the_slide_with_background_around_it(
    noise_slide, factor, corner, size
):
    padded = np.full((1440, 1440, 3), 255, np.uint8)
    padded[160:480, 160:576] = NOISE
    (x, y), (width, height) = np.multiply(corner, factor) + 160, size
    part = padded[y : y + height * factor, x : x + width * factor]
    expected = part.reshape(height, factor, width, factor, 3).mean(axis=(1, 3))
    assert np.abs(Plane(noise_slide, factor).read(Box(*corner, *size)).pixels - expected).max() <= 1
