from itertools import permutations

import cv2
import numpy as np
import pytest
from tests.support.containers import core_picture, write_scans
from tests.support.slides import codes_of, report_of, tiles_of, write_slide

from gradepanel.slides.tissue.false_colours import stain_findings

PICTURE = core_picture()
WRONG_ORDERS = list(permutations(range(3)))[1:]


@pytest.mark.parametrize(
    "pixels",
    [
        *(PICTURE[..., order] for order in WRONG_ORDERS),
        cv2.cvtColor(PICTURE, cv2.COLOR_RGB2YCrCb),
        cv2.cvtColor(PICTURE, cv2.COLOR_YCrCb2RGB),
    ],
)
def test_swapped_or_wrongly_converted_channels_are_a_finding(tmp_path, pixels):
    report = report_of(write_slide(tmp_path / "a.tif", pixels.copy(), 1.0))
    reasons = [report.refusal] if report.refusal else report.findings
    assert any("colours that no stain gives" in reason.message for reason in reasons)


@pytest.mark.parametrize("name", ["prostate-biopsy.tiff", "skin.svs", "no-scale-jpeg2000.svs"])
def test_real_slides_are_told_from_themselves_with_channels_swapped(real_data, name):
    tiles = tiles_of(real_data / "slides" / name, slide_mpp=0.5)[1][::3]
    assert not stain_findings(tiles)
    assert all(stain_findings(tiles[..., order]) for order in WRONG_ORDERS)


def test_no_real_prostate_patch_has_false_colours_even_alone(real_data):
    patches = [cv2.imread(str(path))[..., ::-1] for path in (real_data / "gleason/images").iterdir()]
    assert len(patches) > 100
    assert not any(stain_findings([patch]) for patch in patches)


def test_brown_nuclei_on_a_blue_counterstain_are_no_finding():
    pixels = np.full((224, 224, 3), (196, 198, 222), np.uint8)
    pixels[::5] = (120, 72, 44)
    assert not stain_findings([pixels])


def test_one_scan_with_swapped_channels_is_not_outvoted(tmp_path):
    path = write_scans(tmp_path / "a.tif", [PICTURE, core_picture(500, 500)[..., ::-1].copy()])
    assert codes_of(report_of(path)) == ["false_colours"]


def test_glass_that_is_pink_on_one_side_only_is_a_finding(tmp_path):
    pixels = PICTURE.copy()
    pixels[350:, :, 1] = pixels[350:, :, 1] * 0.92
    assert "false_colours" in codes_of(report_of(write_slide(tmp_path / "a.tif", pixels, 1.0)))
