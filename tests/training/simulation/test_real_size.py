from dataclasses import replace

import numpy as np
import pytest
import tifffile

from gradepanel import GradepanelError, load_task, read_bag
from gradepanel.slides.opener import open_slide
from gradepanel.slides.tiling import tile_slide
from gradepanel_training.simulation.bags import draw_bag
from gradepanel_training.simulation.cases import Core, at_real_size, draw_cases
from gradepanel_training.simulation.cohort import simulate, write_cohort
from gradepanel_training.simulation.cores import lesion_centres

ISUP = load_task("isup")
CASES = [at_real_size(case) for case in draw_cases(ISUP, 400)]


def test_cases_have_several_long_cores_and_tumours_from_a_speck_to_a_whole_core():
    assert {len(case.cores) for case in CASES} == {2, 3, 4}
    assert all(10 <= core.length_mm <= 20 for case in CASES for core in case.cores)
    tumours = [core for case in CASES if case.severity > 1 for core in case.cores if core.lesion_mm]
    assert len(tumours) == sum(case.severity > 1 for case in CASES)
    assert 0.3 <= min(core.lesion_mm for core in tumours) < 0.32
    assert 0.9 < max(core.lesion_mm / core.length_mm for core in tumours) <= 1
    assert not any(core.lesion_mm for case in CASES if not case.extent for core in case.cores)


def test_a_bag_has_hundreds_of_tiles_a_core_and_its_lesion_in_a_few(tmp_path):
    simulate(tmp_path, ISUP, cases=3, bags=True, real_size=True)
    for case in CASES[:3]:
        bag = read_bag(tmp_path / "features" / f"{case.name}.h5")
        assert 180 < len(np.unique(bag.coords, axis=0)) / len(case.cores) < 380
    with_focus, without = (draw_bag(ISUP, at_real_size(replace(CASES[0], severity=4), mm)) for mm in (0.5, 0))
    assert 4 <= (with_focus.features != without.features).any(axis=1).sum() <= 12


def test_a_slide_has_its_focus_where_the_case_says_and_as_long(tmp_path):
    case = replace(CASES[0], severity=6, inflammation=0, cores=(Core(2), Core(3, 0.5, along=0.8, across=0.2)))
    write_cohort(tmp_path, ISUP, [case])
    path, mpp = tmp_path / "slides" / f"{case.name}.tiff", case.scanner.mpp
    with open_slide(path) as slide:
        tiling = tile_slide(slide, ISUP.tile_px, ISUP.tile_mpp)
    assert (tiling.facts.simulated, tiling.findings) == (True, ())
    assert tiling.facts.tissue_mm2 == pytest.approx(5 * 0.7, rel=0.25)

    rows, columns = np.nonzero(tifffile.imread(path, key=2)[..., 0] < 135)
    (centre,) = lesion_centres(case)
    from_centre_mm = abs(16 * (columns + 1j * rows) - centre) * mpp / 1000
    assert 0.18 < np.quantile(from_centre_mm, 0.8) < 0.26


@pytest.mark.parametrize(("task", "more"), [("gleason", {}), ("isup", {"bags": True, "tiles": 5})])
def test_what_has_no_real_size_is_refused(tmp_path, task, more):
    with pytest.raises(GradepanelError, match="--real-size"):
        simulate(tmp_path, load_task(task), real_size=True, **more)
