from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ImageCms
from tests.support import flaws
from tests.support.containers import core_picture, level_of, write_scans
from tests.support.slides import codes_of, glass_picture, report_of, write_slide

from gradepanel.slides.opener import open_slide
from gradepanel.slides.quality.detail import DetailMeter
from gradepanel.slides.quality.hidden_tissue import map_hidden_tissue
from gradepanel.slides.tiling import tile_slide
from gradepanel.slides.views.display import Display
from gradepanel.tasks.task_files import load_task
from gradepanel_training.simulation.cases import draw_cases, with_one_core
from gradepanel_training.simulation.pictures import draw_slide

FLAWS = {
    "blur": ("out_of_focus", lambda pixels, at: flaws.blurred_in(pixels, flaws.disc(pixels, at, 120), 3)),
    "band": ("out_of_focus", lambda pixels, at: flaws.blurred_in(pixels, flaws.band(pixels, at, 100, 0), 3)),
    "smear": (
        "out_of_focus",
        lambda pixels, at: flaws.blended(pixels, cv2.blur(pixels, (15, 1)), flaws.band(pixels, at, 400, 0)),
    ),
    "fold": (
        "tissue_fold",
        lambda pixels, at: flaws.folded(pixels, flaws.band(pixels, at, 200, 15), (210, 0)),
    ),
    "bubble": ("air_bubble", lambda pixels, at: flaws.under_bubble(pixels, at, 200)),
}


@pytest.fixture(scope="module")
def simulated():
    task = load_task("isup")
    case = with_one_core(draw_cases(task, 3, seed=2)[2], 3)
    step = case.scanner.mpp
    return cv2.resize(draw_slide(task, case), None, fx=step, fy=step, interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module")
def biopsy(real_data):
    with open_slide(real_data / "slides" / "prostate-biopsy.tiff") as slide:
        pixels = level_of(Display(slide).cut_region(0, 0, 1, slide.header.size).pixels, 2)
    return np.rot90(pixels).copy() if len(pixels) > pixels.shape[1] else pixels


def deepest_in_tissue(pixels):
    solid = np.pad(cv2.blur(pixels[..., 1], (31, 31)) < 215, 1).view(np.uint8)
    return cv2.minMaxLoc(cv2.distanceTransform(solid, cv2.DIST_L2, 3))[3]


def holds(place, point):
    return 0 <= point[0] - place.x <= place.width and 0 <= point[1] - place.y <= place.height


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("slide", ["simulated", "biopsy"])
def test_one_small_flaw_flags_the_slide_with_its_cause_and_place(request, tmp_path, slide, flaw):
    pixels, (code, spoil) = request.getfixturevalue(slide), FLAWS[flaw]
    at = deepest_in_tissue(pixels)
    report = report_of(write_slide(tmp_path / "a.tif", spoil(pixels, at), 1.0))
    assert codes_of(report) == [code]
    assert holds(report.findings[0].place, at)


@pytest.mark.parametrize("colour", [0, 128, 255, (220, 150, 190)])
@pytest.mark.parametrize("on_every_level", [False, True])
def test_a_stored_tile_of_one_colour_flags_the_slide(
    simulated, tmp_path, monkeypatch, colour, on_every_level
):
    x, y = (part // 128 * 128 for part in deepest_in_tissue(simulated))
    filled = simulated.copy()
    filled[y : y + 128, x : x + 128] = colour
    if not on_every_level:
        levels = {1: filled, 4: level_of(simulated, 4)}
        monkeypatch.setattr("tests.support.containers.level_of", lambda _, step, padded: levels[step])
    findings = {each.code: each for each in report_of(write_scans(tmp_path / "a.tif", [filled])).findings}
    assert holds(findings["tiles_filled"].place, (x + 64, y + 64))


@pytest.mark.parametrize("strength", [0.4, 1, 1.6])
@pytest.mark.parametrize("slide", ["simulated", "biopsy"])
def test_a_pale_or_dark_stain_is_no_flaw(request, tmp_path, slide, strength):
    pixels = flaws.restained(request.getfixturevalue(slide), strength)
    assert codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0))) == []


@pytest.mark.parametrize("colour", [(232, 170, 205), (243, 243, 243)])
def test_a_lake_of_colloid_or_an_empty_cyst_is_no_flaw(simulated, tmp_path, colour):
    lake = np.random.default_rng(0).normal(colour, 1, simulated.shape)
    pixels = flaws.blended(simulated, lake, flaws.disc(simulated, deepest_in_tissue(simulated), 180, 1.4))
    assert codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0))) == []


def test_a_bubble_beside_the_tissue_is_no_flaw(tmp_path):
    pixels = flaws.under_bubble(np.hstack([core_picture(), glass_picture(700, 700)]), (1450, 350), 200)
    assert codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0))) == []


def test_the_edge_of_one_of_several_scans_is_no_fill(simulated, tmp_path):
    scans = [simulated[:, :1536], simulated[:, 1536:2560]]
    assert codes_of(report_of(write_scans(tmp_path / "a.tif", scans))) == []


@pytest.mark.parametrize("side", [np.s_[:, 2048:], np.s_[:, :1024]])
def test_white_tiles_that_cut_off_a_cores_end_flag_the_slide(simulated, tmp_path, side):
    pixels = simulated.copy()
    pixels[side] = 255
    assert codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0))) == ["tiles_filled"]


def beside_a_core(draw):
    pixels = np.vstack([core_picture(2304, 768), glass_picture(2304, 1280)])
    draw(pixels)
    return pixels


@pytest.mark.parametrize("colour", [0, 128, 255, (220, 150, 190)])
@pytest.mark.parametrize("tiles", [[(1, 1)], [(1, 1), (1, 2), (1, 3), (2, 3), (2, 4), (2, 5), (2, 6)]])
def test_a_fragment_that_is_filled_over_whole_flags_the_slide(tmp_path, colour, tiles):
    def fill(pixels):
        for row, column in tiles:
            pixels[1024 + 256 * row :, 256 * column :][:256, :256] = colour

    report = report_of(write_slide(tmp_path / "a.tif", beside_a_core(fill), 1.0))
    assert holds({each.code: each for each in report.findings}["tiles_filled"].place, (384, 1408))


@pytest.mark.parametrize("colour", ["raw", "srgb"])
@pytest.mark.parametrize(
    ("draw", "codes"),
    [
        (lambda pixels: pixels[1280:1536, 256:1024].fill(128), ["tiles_filled"]),
        (lambda pixels: cv2.circle(pixels, deepest_in_tissue(pixels), 80, (230, 170, 205), -1), []),
    ],
    ids=["filled fragment", "colloid"],
)
def test_fills_are_judged_alike_on_tinted_glass_with_a_colour_profile(tmp_path, colour, draw, codes):
    pixels = (beside_a_core(draw) * (1, 0.85, 0.95)).astype(np.uint8)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    with open_slide(write_slide(tmp_path / "a.tif", pixels, 1.0, iccprofile=profile)) as slide:
        tiling = tile_slide(slide, 224, 1.0, colour=colour)
        meter = DetailMeter(tiling)
        for index in range(len(tiling.cells)):
            replace(tiling, on_read=meter.measure).read(index)
        assert [each.code for each in map_hidden_tissue(tiling, meter).findings] == codes


@pytest.mark.parametrize("colour", [0, 255])
def test_a_fill_on_a_coarse_level_alone_hides_nothing_where_the_scan_has_glass(tmp_path, colour):
    pixels = beside_a_core(lambda _: None)
    coarse = level_of(pixels, 4)
    coarse[320:384, 64:256] = colour
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        for level in (pixels, coarse):
            tiff.write(level, tile=(256, 256), compression="jpeg", subfiletype=int(level is coarse))
    assert codes_of(report_of(tmp_path / "a.tif", 1.0)) == []


@pytest.mark.parametrize("colour", [0, 255])
@pytest.mark.parametrize("radius", [80, 120, 200, 400])
def test_a_round_spot_of_one_colour_is_no_fill(tmp_path, colour, radius):
    pixels = beside_a_core(lambda pixels: cv2.circle(pixels, (900, 1400), radius, (colour,) * 3, -1))
    assert codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0))) == []


@pytest.mark.parametrize("colour", [0, 255])
def test_a_margin_that_the_scanner_skipped_is_no_fill(tmp_path, colour):
    pixels = beside_a_core(lambda pixels: pixels[1280:, 256:2048].fill(colour))
    assert codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0))) == []
