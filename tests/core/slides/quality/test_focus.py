from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image
from tests.support.slides import codes_of, glass_picture, report_of, write_slide

from gradepanel.slides.opener import open_slide
from gradepanel.slides.patches import cut_patch
from gradepanel.slides.views.display import Display
from gradepanel.tasks.task_files import load_task
from gradepanel_training.simulation import files, pictures
from gradepanel_training.simulation.cases import draw_cases
from gradepanel_training.simulation.scanners import SCANNERS


@pytest.fixture(scope="module")
def skin(real_data):
    with open_slide(real_data / "slides" / "skin.svs") as slide:
        return Display(slide).cut_region(800, 1900, 1, (896, 896)).pixels


def blurred(pixels, microns=2.5):
    return cv2.GaussianBlur(pixels, (0, 0), microns / 0.5)


@pytest.mark.parametrize("scanner", SCANNERS, ids=lambda scanner: scanner.name)
def test_a_simulated_slide_is_flagged_only_once_it_is_blurred(tmp_path, scanner):
    task = load_task("isup")
    drawn = pictures.draw_slide(task, replace(draw_cases(task, 1)[0], scanner=scanner))
    for pixels, codes in ((drawn, []), (blurred(drawn[:, :2000]), ["out_of_focus"])):
        files.write_slide(pixels, scanner.mpp, tmp_path / "a.tiff")
        assert codes_of(report_of(tmp_path / "a.tiff", mpp=task.tile_mpp)) == codes


@pytest.mark.parametrize(
    ("scan_mpp", "task_mpp"), [(0.25, 0.5), (0.5, 1.0), (0.5, 2.0), (0.5, 4.0), (1.0, 1.0)]
)
def test_focus_is_judged_alike_at_any_scale_of_scan_or_task(skin, tmp_path, scan_mpp, task_mpp):
    for pixels, share in ((skin, 0), (blurred(skin), 1)):
        scan = cv2.resize(pixels, None, fx=0.5 / scan_mpp, fy=0.5 / scan_mpp, interpolation=cv2.INTER_AREA)
        report = report_of(write_slide(tmp_path / "a.tif", scan, scan_mpp), mpp=task_mpp)
        assert report.blurred_share == pytest.approx(share, abs=0.04 + 0.08 * share)


def test_pale_stain_and_smooth_glass_are_not_blur(skin, tmp_path):
    pixels = glass_picture(1792, 896)
    pixels[:, 100:996] = 243 - (243 - skin.astype(float)) * 0.3
    assert report_of(write_slide(tmp_path / "a.tif", pixels)).blurred_share == 0


def test_one_blurred_band_flags_the_slide(skin, tmp_path):
    pixels = np.hstack([skin, skin, blurred(skin)[:, :448]])
    (finding,) = report_of(write_slide(tmp_path / "a.tif", pixels)).findings
    assert (finding.code, finding.value) == ("out_of_focus", pytest.approx(0.224 * 0.448, rel=0.25))
    assert finding.place.x == pytest.approx(1792, abs=64)


@pytest.mark.parametrize("mpp", [0.5, None])
def test_a_blurred_patch_is_flagged_with_or_without_its_scale(skin, tmp_path, mpp):
    for pixels, codes in ((skin, []), (blurred(skin, 8), ["out_of_focus"])):
        Image.fromarray(pixels[:448, :448]).save(tmp_path / "a.png")
        assert [found.code for found in cut_patch(tmp_path / "a.png", 224, slide_mpp=mpp).findings] == codes


def test_a_dark_core_far_out_of_focus_is_not_dropped_as_pen(skin, tmp_path):
    core = glass_picture(896, 896)
    core[:, 300:600] = 243 * (skin[:, 300:600] / 255) ** 2
    report = report_of(write_slide(tmp_path / "a.tif", np.hstack([skin, blurred(core, 15)])))
    assert (report.ink_mm2, codes_of(report)) == (0, ["out_of_focus"])
