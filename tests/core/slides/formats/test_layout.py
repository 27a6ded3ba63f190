import json

import numpy as np
import pytest
import tifffile
from tests.support.containers import blurred, core_picture, write_scans
from tests.support.slides import (
    codes_of,
    drop_tiles,
    glass_picture,
    levels_apart,
    read_tile_at,
    report_of,
    slide_overview,
    tiles_of,
    write_slide,
)

from gradepanel.slides.opener import open_slide

LARGE, SMALL = core_picture(), core_picture(900, 600, 1)
GREEN = np.full((300, 400, 3), (0, 255, 0), np.uint8)
SCALE = {"PhysicalSizeX": 1.0, "PhysicalSizeY": 1.0}


@pytest.fixture(scope="module")
def area(tmp_path_factory):
    path = tmp_path_factory.mktemp("alone") / "a.tif"
    return lambda *scans: pytest.approx(
        sum(report_of(write_slide(path, scan, 1.0)).tissue_mm2 for scan in scans), rel=0.03
    )


def shows_green(path):
    red, green, _ = np.moveaxis(slide_overview(path, 500).astype(int), 2, 0)
    return (green > red + 100).any()


@pytest.mark.parametrize("name", ["scan 2", "no-label.czi #2", "Overview of core 2", "relabelled"])
@pytest.mark.parametrize("scans", [[LARGE, SMALL], [SMALL, LARGE]])
def test_every_scan_of_a_file_is_graded_whatever_its_name(tmp_path, area, name, scans):
    report = report_of(write_scans(tmp_path / "a.ome.tif", scans, names=[name, name]))
    assert (report.tissue_mm2, report.properties["scans"], codes_of(report)) == (area(*scans), 2, [])


@pytest.mark.parametrize("kind", ["ome", "plain"])
@pytest.mark.parametrize("other", [core_picture(seed=2), core_picture(550, 350, 2)])
def test_a_scan_of_the_same_size_or_shape_is_taken_for_no_plane_or_level(tmp_path, area, kind, other):
    report = report_of(write_scans(tmp_path / "a.tif", [LARGE, other], kind=kind, downsamples=(1,)))
    assert report.tissue_mm2 == area(LARGE, other)


def test_scans_by_two_objectives_keep_their_true_areas(tmp_path, area):
    closer = SMALL.repeat(2, axis=0).repeat(2, axis=1)
    assert report_of(write_scans(tmp_path / "a.tif", [LARGE, closer], (1.0, 0.5))).tissue_mm2 == area(
        LARGE, SMALL
    )


def test_a_viewer_is_shown_at_each_tiles_place_what_was_graded(tmp_path):
    path = write_scans(tmp_path / "a.ome.tif", [LARGE, SMALL], coding="zstd")
    tiling, tiles = tiles_of(path)
    assert (tiling.coords >= LARGE.shape[1::-1]).any(axis=1).sum() >= 8
    for corner, tile in zip(tiling.coords.tolist(), tiles, strict=True):
        assert levels_apart(read_tile_at(path, *corner, (224, 224), 224), tile) < 1


@pytest.mark.parametrize(
    ("photograph", "codes"),
    [
        ({"metadata": {"Name": "label image"}}, []),
        ({"metadata": {"Name": "a.vsi - macro mask image"}, "tile": (128, 128)}, []),
        ({"metadata": {"Name": "Macro", "PhysicalSizeX": 30, "PhysicalSizeY": 30}, "tile": (128, 128)}, []),
        ({"metadata": {"Name": "label", **SCALE}}, []),
        ({"metadata": {"Name": "label", **SCALE}, "tile": (128, 128)}, ["images_unread"]),
        ({"metadata": {"Name": "image 2"}, "tile": (128, 128)}, ["images_unread"]),
        ({"metadata": {"PhysicalSizeX": 30, "PhysicalSizeY": 30}, "tile": (128, 128)}, ["images_unread"]),
    ],
    ids=str,
)
def test_what_may_be_a_label_is_never_shown_and_flags_if_it_may_be_a_scan(tmp_path, area, photograph, codes):
    with tifffile.TiffWriter(path := tmp_path / "a.ome.tif") as tiff:
        tiff.write(LARGE, tile=(128, 128), metadata=SCALE)
        tiff.write(GREEN, **photograph)
    report = report_of(path)
    assert (report.tissue_mm2, codes_of(report)) == (area(LARGE), codes)
    assert not shows_green(path)


def test_a_region_over_several_scans_flags(tmp_path):
    square = {"type": "Polygon", "coordinates": [[[0, 0], [500, 0], [500, 500], [0, 500], [0, 0]]]}
    (region := tmp_path / "a.geojson").write_text(json.dumps(square))
    tiling, _ = tiles_of(write_scans(tmp_path / "a.ome.tif", [LARGE, SMALL]), region=region)
    assert [finding.code for finding in tiling.findings] == ["images_unread"]


@pytest.mark.parametrize("kind", ["ome", "volume", "aperio", "imagej"])
@pytest.mark.parametrize("sharp", [0, 1, 2])
def test_the_best_focused_plane_of_a_tiff_is_graded(tmp_path, kind, sharp):
    planes = np.stack([LARGE if depth == sharp else blurred(LARGE, 2) for depth in range(3)])
    options = {
        "ome": {"ome": True, "metadata": {"axes": "ZYXS"}},
        "volume": {"volumetric": True},
        "imagej": {"imagej": True, "metadata": {"axes": "ZYXS"}},
        "aperio": {"description": "Aperio Image Library|MPP = 1", "metadata": None},
    }
    tifffile.imwrite(path := tmp_path / "a.tif", planes, tile=(128, 128), photometric="rgb", **options[kind])
    assert levels_apart(read_tile_at(path, 200, 200, (300, 300), 300), LARGE[200:500, 200:500]) == 0
    assert codes_of(report_of(path, 1.0)) == []


def test_each_colour_channel_of_an_ome_image_is_graded(tmp_path, area):
    both = np.stack([LARGE, core_picture(seed=2)])
    tifffile.imwrite(
        path := tmp_path / "a.ome.tif", both, tile=(128, 128), metadata={"axes": "CYXS", **SCALE}
    )
    assert report_of(path).tissue_mm2 == area(*both)


@pytest.mark.parametrize("empty", [[0], [1, 2], range(6)])
def test_coarse_tiles_of_no_length_are_redrawn_from_the_finer_level(tmp_path, area, empty):
    path = write_scans(tmp_path / "a.svs", [LARGE], kind="aperio")
    whole = slide_overview(path, 200)
    drop_tiles(path, empty, page=1)
    report = report_of(path)
    assert (report.tissue_mm2, codes_of(report)) == (area(LARGE), [])
    assert levels_apart(slide_overview(path, 200), whole) < 3
    with open_slide(path) as slide:
        assert len(slide.header.levels) == 2


def test_scans_with_one_outline_keep_their_own_levels(tmp_path):
    scans = [glass_picture(500 + 30 * seed, 600) for seed in range(3)]
    for seed, scan in enumerate(scans):
        scan[100:500, 60:-60] = core_picture(seed=seed)[200:600, 400 : 280 + scan.shape[1]]
    report = report_of(write_scans(tmp_path / "a.tif", scans, kind="plain", downsamples=(1, 3), padded=True))
    assert (report.tissue_mm2, codes_of(report)) == (pytest.approx(0.4 * 1.23, rel=0.05), [])


@pytest.mark.parametrize(
    "stored",
    [
        {"ome": True, "tile": (128, 128), "metadata": {"axes": "ZYXS"}},
        {"imagej": True, "metadata": {"axes": "ZYXS"}},
        {"imagej": True, "truncate": True, "metadata": {"axes": "ZYXS"}},
        {"description": "Aperio Image Library", "tile": (128, 128), "metadata": None},
    ],
    ids=["ome", "imagej", "imagej above 4 GB", "aperio"],
)
def test_another_scan_that_is_stacked_as_a_focal_plane_flags(tmp_path, stored):
    tifffile.imwrite(path := tmp_path / "a.tif", np.stack([LARGE, core_picture(seed=2)]), **stored)
    assert codes_of(report_of(path, 1.0)) == ["images_unread"]


@pytest.mark.parametrize(
    ("ome", "first", "second"),
    [
        (False, {}, {}),
        (False, {"tile": (128, 128)}, {}),
        (True, {"metadata": SCALE}, {"metadata": {"Name": "label"}, "tile": (128, 128)}),
    ],
)
def test_an_image_with_no_scale_but_a_scans_size_flags(tmp_path, ome, first, second):
    with tifffile.TiffWriter(path := tmp_path / "a.tif", ome=ome) as tiff:
        tiff.write(LARGE, **first)
        tiff.write(SMALL, **second)
    assert codes_of(report_of(path, 1.0)) == ["images_unread"]


def test_a_scan_that_hangs_under_another_is_graded(tmp_path, area):
    stored = {"tile": (128, 128), "resolution": (1e4, 1e4), "resolutionunit": "CENTIMETER"}
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as tiff:
        tiff.write(LARGE, subifds=1, **stored)
        tiff.write(SMALL, **stored)
    assert report_of(path).tissue_mm2 == area(LARGE, SMALL)


def test_an_aperio_page_with_a_scale_and_tissue_of_its_own_is_no_level(tmp_path, area):
    other = core_picture(seed=2)
    with tifffile.TiffWriter(path := tmp_path / "a.svs") as tiff:
        for pixels, mpp in ((LARGE, 0.5), (other[::2, ::2], 1)):
            tiff.write(
                pixels, tile=(128, 128), description=f"Aperio Image Library|MPP = {mpp}", metadata=None
            )
    assert report_of(path).tissue_mm2 == area(LARGE[::2, ::2], other[::2, ::2])
