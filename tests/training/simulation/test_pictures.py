from dataclasses import replace

import numpy as np
import openslide
import pytest
import tifffile

from gradepanel.slides.opener import open_slide
from gradepanel.slides.tiling import tile_slide
from gradepanel.tasks.task import Task
from gradepanel.tasks.task_files import load_task
from gradepanel_training.simulation.cases import draw_cases
from gradepanel_training.simulation.files import write_slide
from gradepanel_training.simulation.pictures import draw_patch, draw_slide
from gradepanel_training.simulation.scanners import SCANNERS

ISUP = load_task("isup")
CASE = draw_cases(ISUP, 1)[0]


def nuclear_share(picture):
    return (picture[..., 0] < 130).sum() / (picture[..., 1] < 225).sum()


@pytest.mark.parametrize("scanner", SCANNERS, ids=lambda scanner: scanner.name)
def test_openslide_reads_the_pyramid_scale_and_colours_that_were_drawn(scanner, tmp_path):
    drawn, path = draw_slide(ISUP, replace(CASE, scanner=scanner)), tmp_path / "slide.tiff"
    write_slide(drawn, scanner.mpp, path)
    with openslide.OpenSlide(path) as slide:
        assert slide.level_downsamples == (1, 4, 16)
        assert float(slide.properties["openslide.mpp-x"]) == pytest.approx(scanner.mpp)
        assert slide.properties["tiff.Software"] == "gradepanel simulate"
        read = np.asarray(slide.read_region((1000, 600), 0, (500, 500)))[..., :3]
    assert abs(read - drawn[600:1100, 1000:1500].astype(float)).mean() < 5
    with tifffile.TiffFile(path) as tiff:
        assert tiff.pages[0].photometric == tifffile.PHOTOMETRIC.YCBCR
        assert not tiff.pages[0].description


@pytest.mark.parametrize("scanner", SCANNERS, ids=lambda scanner: scanner.name)
def test_a_core_is_tiled_as_a_simulated_slide_with_no_sliver_to_spare(scanner, tmp_path):
    for case in draw_cases(ISUP, 3, seed=3):
        write_slide(draw_slide(ISUP, replace(case, scanner=scanner)), scanner.mpp, tmp_path / "slide.tiff")
        with open_slide(tmp_path / "slide.tiff") as slide:
            facts = tile_slide(slide, ISUP.tile_px, ISUP.tile_mpp).facts
        assert facts.simulated
        assert 16 <= facts.tiles <= 22


def test_nuclei_crowd_as_severity_and_extent_rise():
    steps = [(0.0, 0.0), (1.5, 0.8), (2.5, 0.8), (4.0, 0.8)]
    shares = [nuclear_share(draw_slide(ISUP, replace(CASE, severity=s, extent=e))) for s, e in steps]
    assert shares == sorted(shares)
    assert (
        shares[0] < nuclear_share(draw_slide(ISUP, replace(CASE, severity=4.0, extent=0.1))) < shares[-1] / 2
    )


@pytest.mark.parametrize(
    "task",
    [
        load_task("gleason"),
        load_task("budding"),
        Task(name="tiny", classes=("no", "yes"), unit="patch", tile_px=16),
        Task(name="many", classes=tuple(map(str, range(64))), ordinal=True, unit="patch", tile_px=96),
    ],
    ids=lambda task: task.name,
)
def test_every_patch_has_the_tasks_size_and_is_its_own(task):
    patches = [draw_patch(task, case) for case in draw_cases(task, 40)]
    assert {patch.shape for patch in patches} == {(task.tile_px, task.tile_px, 3)}
    assert len({patch.tobytes() for patch in patches}) == 40
