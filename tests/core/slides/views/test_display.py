from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.packed_slides import write_dicom, write_mirax
from tests.support.slides import (
    corrupt_tiles,
    levels_apart,
    refusal_of,
    swapping_profile,
    tissue_picture,
    write_slide,
)

from gradepanel.slides.opener import open_slide
from gradepanel.slides.views.display import Display

PICTURE = tissue_picture(1024, 768)
WRITERS = {"a.tif": write_slide, "series": write_dicom, "a.mrxs": write_mirax}


def shrunk(pixels, downsample):
    return cv2.resize(pixels, None, fx=1 / downsample, fy=1 / downsample, interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module", params=WRITERS)
def display(request, tmp_path_factory):
    path = WRITERS[request.param](tmp_path_factory.mktemp("slide") / request.param, PICTURE)
    with open_slide(path) as slide:
        yield Display(slide)


@pytest.mark.parametrize("downsample", [1, 2, 3, 4, 16, 64])
def test_a_region_is_that_part_of_the_picture_at_any_downsample(display, downsample):
    region = display.cut_region(256, 192, downsample, (576 // downsample, 384 // downsample)).pixels
    assert levels_apart(region, shrunk(PICTURE[192:576, 256:832], downsample)) < 4


@given(
    st.floats(-3000, 3000),
    st.floats(-3000, 3000),
    st.floats(0.1, 1e5),
    st.integers(1, 90),
    st.integers(1, 90),
)
def test_a_region_is_white_exactly_where_it_lies_off_the_canvas(display, x, y, downsample, width, height):
    white = (display.cut_region(x, y, downsample, (width, height)).pixels == 255).all(axis=2)
    tops, lefts = np.indices((height, width)) * downsample + np.reshape((y, x), (2, 1, 1))
    overlap = np.minimum.reduce([1024 - lefts, 768 - tops, lefts + downsample, tops + downsample])
    assert white[overlap < -1e-6].all()
    assert not white[overlap > 1e-6].any()


def test_threads_get_what_one_thread_gets(display):
    def read(number):
        return display.cut_region(number * 20, number * 10, 1 + number % 5, (100, 100)).pixels

    with ThreadPoolExecutor(8) as pool:
        assert np.array_equal(list(pool.map(read, range(40))), [read(number) for number in range(40)])


def test_a_vast_region_is_refused(display):
    assert refusal_of(display.cut_region, 0, 0, 1, (100_000, 100_000)).code == "too_large"


@pytest.mark.parametrize(("name", "option"), [("a.tif", "iccprofile"), ("series", "icc_profile")])
def test_the_colour_profile_is_always_applied(tmp_path, name, option):
    with open_slide(WRITERS[name](tmp_path / name, PICTURE, **{option: swapping_profile()})) as slide:
        assert (
            levels_apart(Display(slide).cut_region(0, 0, 1, (300, 300)).pixels, PICTURE[:300, :300, ::-1]) < 3
        )


def test_damage_is_mended_from_a_finer_level_or_else_hatched(tmp_path):
    path = write_slide(tmp_path / "a.tif", PICTURE)
    corrupt_tiles(path, [0], page=1)
    corrupt_tiles(path, [0])
    with open_slide(path) as slide:
        region = Display(slide).cut_region(0, 0, 4, (256, 192)).pixels
    assert np.unique(region[:64, :64]).tolist() == [120, 200]
    assert levels_apart(region[64:], shrunk(PICTURE[256:], 4)) < 3
