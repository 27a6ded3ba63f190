from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import openslide
import pytest
import tifffile
from tests.support.slides import corrupt_tiles, levels_apart, tiles_of, tissue_picture, write_slide

from gradepanel.slides.formats.openslide_reader import OpenSlideReader
from gradepanel.slides.formats.samples import is_ycbcr
from gradepanel.slides.opener import open_slide
from gradepanel.slides.plane import Plane
from gradepanel.slides.slide import Box
from gradepanel.slides.tiling import tile_slide

REAL = ["prostate-biopsy.tiff", "skin.svs"]
PICTURE = tissue_picture(896, 896, 1)
HALVED = cv2.resize(PICTURE, (448, 448), interpolation=cv2.INTER_AREA)


def with_openslide(path):
    return closing(OpenSlideReader(path))


def looks_like_ycbcr(pixels):
    return is_ycbcr(pixels, stated=None)


def whole(slide, downsample=2):
    plane = Plane(slide, downsample)
    return plane.read(Box(0, 0, *plane.size))


@pytest.mark.parametrize("name", REAL)
def test_the_fast_reader_gives_the_pixels_of_openslide_with_area_resampling(real_data, name):
    path = real_data / "slides" / name
    tiling, tiles = tiles_of(path)
    assert tiling.plane.slide.header.properties["reader"] == "tifffile"
    size = [round(side) for side in tiling.grid.tile_size]
    differences = []
    with openslide.OpenSlide(path) as slide:
        for corner, tile in zip(tiling.coords.tolist(), tiles, strict=True):
            rgba = np.asarray(slide.read_region(corner, 0, size))
            if rgba[..., 3].all():
                expected = cv2.resize(rgba[..., :3], (224, 224), interpolation=cv2.INTER_AREA)
                differences.append(levels_apart(tile, expected))
    assert len(differences) > 15
    assert np.mean(differences) < 2


def test_aperios_jpeg_2000_has_the_colours_that_openslide_gives(real_data):
    path, box = real_data / "slides" / "no-scale-jpeg2000.svs", Box(1000, 1000, 600, 600)
    with open_slide(path) as ours, with_openslide(path) as theirs:
        pixels, expected = (Plane(slide, 1).read(box).pixels for slide in (ours, theirs))
    assert expected.std() > 20
    assert levels_apart(pixels, expected) < 1


@pytest.mark.parametrize("name", REAL)
def test_both_readers_cut_the_same_tiles_when_the_scale_is_no_power_of_two(real_data, name):
    path = real_data / "slides" / name
    tiling, tiles = tiles_of(path, 0.96)
    with with_openslide(path) as slide:
        other = replace(tiling, plane=Plane(slide, 0.96 / slide.header.mpp[0]))
        assert other.plane.downsample == tiling.plane.downsample
        assert max(levels_apart(other.read(index).pixels, tile) for index, tile in enumerate(tiles)) < 1


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [
        ({}, 3),
        ({"compressionargs": {"outcolorspace": "rgb"}, "subsampling": (1, 1)}, 2),
        ({"compression": "zlib", "byteorder": ">"}, 0),
        ({"compression": "jpeg2000"}, 1),
        ({"compression": "webp", "compressionargs": {"level": 1, "lossless": True, "method": 0}}, 1),
        ({"compression": None, "tile": None}, 0),
        ({"compression": "lzw", "tile": None, "rowsperstrip": 7}, 0),
        ({"tile": None, "rowsperstrip": 48}, 3),
        ({"compression": "zlib", "planarconfig": "separate"}, 0),
        ({"planarconfig": "separate"}, 2),
        ({"compression": "APERIO_JP2000_YCBC"}, 1),
    ],
    ids=str,
)
def test_the_way_a_tiff_is_stored_does_not_move_its_pixels(tmp_path, options, tolerance):
    with open_slide(write_slide(tmp_path / "a.tif", PICTURE, downsamples=(1,), **options)) as slide:
        pixels, lost = whole(slide)
    assert lost is None
    assert levels_apart(pixels, HALVED) <= tolerance


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "zstd", "photometric": "ycbcr"},
        {"compression": "jpeg", "photometric": "ycbcr", "planarconfig": "separate"},
        {"compression": "APERIO_JP2000_YCBC"},
        {"compression": "JPEG_2000_LOSSY"},
    ],
    ids=str,
)
def test_samples_in_ycbcr_are_converted_even_where_jpeg_2000_calls_them_rgb(tmp_path, options):
    samples = cv2.cvtColor(PICTURE[:300, :300], cv2.COLOR_RGB2YCrCb)[..., [0, 2, 1]]
    with open_slide(write_slide(tmp_path / "a.tif", samples, subsampling=(1, 1), **options)) as slide:
        assert levels_apart(whole(slide).pixels, HALVED[:150, :150]) < 2


@pytest.mark.parametrize("name", REAL)
def test_real_tissue_shows_whether_it_is_rgb_or_ycbcr_with_or_without_glass(real_data, name):
    for tile in tiles_of(real_data / "slides" / name)[1]:
        converted = cv2.cvtColor(tile, cv2.COLOR_RGB2YCrCb)[..., [0, 2, 1]]
        assert not looks_like_ycbcr(tile.reshape(-1, 3))
        assert looks_like_ycbcr(converted.reshape(-1, 3))


def test_so_does_dark_tissue_that_has_no_pale_spot(real_data):
    for path in sorted((real_data / "mitosis/images").iterdir())[::10]:
        patch = cv2.imread(str(path))
        assert not looks_like_ycbcr(patch[..., ::-1].reshape(-1, 3))
        assert looks_like_ycbcr(cv2.cvtColor(patch, cv2.COLOR_BGR2YCrCb)[..., [0, 2, 1]].reshape(-1, 3))


def test_jpeg_2000_that_is_marked_as_ycbcr_is_believed_whatever_it_shows(tmp_path):
    samples = np.full((300, 300, 3), (70, 190, 170), np.uint8)
    options = {"compression": "jpeg2000", "photometric": "ycbcr", "subsampling": (1, 1)}
    with open_slide(write_slide(tmp_path / "a.tif", samples, **options)) as slide:
        assert whole(slide).pixels[0, 0].tolist() == pytest.approx([129, 19, 180], abs=2)


@pytest.mark.parametrize(
    "options", [{}, {"tile": None, "rowsperstrip": 128}, {"planarconfig": "separate"}], ids=str
)
def test_a_jpeg_chunk_that_ends_too_soon_is_lost(tmp_path, options):
    path = write_slide(tmp_path / "a.tif", PICTURE, downsamples=(1,), **options)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        page = tiff.pages[0]
        first, *rest = page.databytecounts
        page.tags["TileByteCounts" if page.is_tiled else "StripByteCounts"].overwrite([first // 2, *rest])
    with open_slide(path) as slide:
        lost = whole(slide).lost
    assert lost[:64, :128].all()
    assert not lost[128:].any()


@pytest.mark.parametrize(("kind", "stored"), [("unassalpha", (200, 100, 150)), ("assocalpha", (40, 20, 30))])
def test_half_transparent_pixels_lie_on_white_whether_premultiplied_or_not(tmp_path, kind, stored):
    rgba = np.full((256, 256, 4), (*stored, 51), np.uint8)
    with open_slide(write_slide(tmp_path / "a.tif", rgba, compression="zlib", extrasamples=[kind])) as slide:
        assert (whole(slide).pixels == (244, 224, 234)).all()


def test_sixteen_bit_colour_is_scaled_to_eight(tmp_path):
    with open_slide(write_slide(tmp_path / "a.tif", PICTURE * np.uint16(257), compression=None)) as slide:
        assert levels_apart(whole(slide).pixels, HALVED) == 0


@pytest.mark.parametrize("reader", [open_slide, with_openslide])
def test_a_tile_that_was_never_scanned_is_background(tmp_path, reader):
    path = tmp_path / "a.tif"
    stored = iter([PICTURE[:256, :256], None, None, PICTURE[:256, :256]])
    tifffile.imwrite(path, stored, shape=(512, 512, 3), dtype="uint8", tile=(256, 256), compression="zlib")
    with reader(path) as slide:
        pixels, lost = whole(slide)
    assert lost is None
    assert (pixels[:128, 128:] == 255).all()
    assert levels_apart(pixels[128:, 128:], HALVED[:128, :128]) == 0


def test_transparent_pixels_are_background(tmp_path):
    rgba = np.dstack([PICTURE, np.full((896, 896), 255, np.uint8)])
    rgba[:448] = 0
    with open_slide(write_slide(tmp_path / "a.tif", rgba, compression="zlib")) as slide:
        pixels = whole(slide).pixels
    assert (pixels[:224] == 255).all()
    assert levels_apart(pixels[224:], HALVED[224:]) == 0


@pytest.mark.parametrize("reader", [open_slide, with_openslide])
def test_reading_goes_on_after_a_corrupt_chunk(tmp_path, reader):
    path = write_slide(tmp_path / "a.tif", PICTURE)
    corrupt_tiles(path, [0])
    with reader(path) as slide:
        pixels, lost = whole(slide)
    assert lost[:128, :128].all()
    assert lost.sum() == 128 * 128
    assert levels_apart(pixels[128:], HALVED[128:]) < 3


@pytest.mark.parametrize("subifds", [False, True])
def test_a_level_whose_downsample_is_a_hair_over_four_serves_for_four(tmp_path, subifds):
    path = write_slide(tmp_path / "a.tif", tissue_picture(1803, 1001), 0.25, subifds=subifds)
    tiling, _ = tiles_of(path)
    assert tiling.plane.level.index == 1
    assert tiling.grid.tile_size == (896, 896)


def test_each_stored_tile_is_decoded_once_at_half_scale_by_any_number_of_threads(tmp_path):
    decoded = Counter()
    with open_slide(write_slide(tmp_path / "a.tif", PICTURE)) as slide, ThreadPoolExecutor(4) as pool:
        tiling, read_chunk = replace(tile_slide(slide, 64, 1.0), plane=Plane(slide, 2)), slide.read_chunk

        def counting(level, column, row, reduction):
            decoded[level.index, column, row, reduction] += 1
            return read_chunk(level, column, row, reduction)

        slide.read_chunk = counting
        list(pool.map(tiling.read, range(len(tiling.cells))))
    assert decoded == {(0, column, row, 2): 1 for column in range(4) for row in range(4)}


def test_nothing_outside_the_scanned_bounds_is_read(tmp_path):
    path = write_slide(tmp_path / "a.tif", PICTURE, compression="zlib")
    corrupt_tiles(path, [0])
    with open_slide(path) as slide:
        slide.header = replace(slide.header, bounds=Box(448, 448, 448, 448))
        pixels, lost = whole(slide)
    assert lost is None
    assert (pixels[:224] == 255).all()
    assert levels_apart(pixels[224:, 224:], HALVED[224:, 224:]) == 0
