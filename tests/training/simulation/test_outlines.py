import csv
from dataclasses import replace

import numpy as np
import pytest
import shapely
import tifffile

from gradepanel import GradepanelError, load_task, read_bag
from gradepanel.bags.cells import SlideCells, cells_of
from gradepanel.tasks.patterns import map_task
from gradepanel.tasks.task import Task
from gradepanel_training.outlines.files import find_outlines
from gradepanel_training.outlines.labels import UNLABELLED, OutlineLayout
from gradepanel_training.outlines.reader import read_labels
from gradepanel_training.simulation.cases import Core, draw_cases
from gradepanel_training.simulation.cohort import simulate, write_cohort
from gradepanel_training.simulation.cores import lesion_centres
from gradepanel_training.simulation.outlines import true_outlines, write_outlines
from gradepanel_training.simulation.pictures import sketch_slide
from gradepanel_training.simulation.raters import draw_raters

ISUP, EPITHELIUM = load_task("isup"), load_task("epithelium")
CASES = [
    replace(case, severity=severity, extent=0.5 * (severity > 0), inflammation=0)
    for case, severity in zip(draw_cases(ISUP, 6), (0, 0.95, 2.6, 3.1, 4.2, 6), strict=True)
]
BENIGN, MIMIC, MIXED, *_, SHEETS = CASES
REAL_SIZE = replace(MIXED, index=9, severity=6, cores=(Core(1.5), Core(2.5, 1.2, along=0.7)))


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    write_cohort(out := tmp_path_factory.mktemp("cohort"), ISUP, [*CASES, REAL_SIZE], outlines=True)
    return out


def grades(folder):
    with (folder / "ratings.csv").open(encoding="utf-8", newline="") as file:
        return {
            row["case"]: {name: grade for name, grade in row.items() if name.startswith("rater") and grade}
            for row in csv.DictReader(file)
        }


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def picture_and_cells(folder, case):
    """Return a slide's red channel at a sixteenth of its size, and a cell for each of those pixels."""
    red = tifffile.imread(folder / "slides" / f"{case.name}.tiff", key=2)[..., 0]
    rows, columns = np.array(red.shape) // 8
    corners, canvas = np.argwhere(np.ones((rows, columns))), (16 * red.shape[1], 16 * red.shape[0])
    cells = SlideCells(slice(None), corners, (128, 128), canvas, 1, np.ones((len(corners), 8, 8)), 1)
    return cells.from_raster(red), cells


def labels_by_rater(folder, name, cells, task=ISUP, **layout):
    return {
        rater: read_labels(path, cells, (0, 0), map_task(task), OutlineLayout(**layout))
        for rater, path in find_outlines(folder)[name].items()
    }


def pattern_shares(labels):
    counts = np.bincount(labels[labels > 0], minlength=4)[1:]
    return counts / max(counts.sum(), 1)


def grade_of(labels):
    three, four, five = pattern_shares(labels)
    if five or not three:
        return "GG5" if five else "GG4" if four else "benign"
    return "GG3" if four > three else "GG2" if four else "GG1"


@pytest.mark.parametrize("case", [*CASES, REAL_SIZE], ids=lambda case: case.name)
def test_each_rater_labels_all_tissue_in_keeping_with_their_grade(cohort, case):
    red, cells = picture_and_cells(cohort, case)
    lesions = labels_by_rater(cohort / "outlines", case.name, cells)
    glands = labels_by_rater(cohort / "epithelium", case.name, cells, EPITHELIUM)
    assert {rater: grade_of(labels) for rater, labels in lesions.items()} == grades(cohort)[case.name]
    assert glands.keys() == lesions.keys()
    for labels in (*lesions.values(), *glands.values()):
        assert (labels[red < 215] == UNLABELLED).mean() < 0.002
        assert (labels != UNLABELLED).sum() < 1.35 * (red < 232).sum()


@pytest.mark.parametrize("case", [SHEETS, REAL_SIZE], ids=lambda case: case.name)
def test_outlines_lie_on_the_dark_tumour_and_raters_differ_a_little_from_the_truth(cohort, case):
    red, cells = picture_and_cells(cohort, case)
    truth = true_outlines(ISUP, case)
    tumour = shapely.contains_xy(truth["G4"] | truth["G5"], *cells.centres)
    assert tumour[red < 120].mean() > 0.9
    marked = [labels > 0 for labels in labels_by_rater(cohort / "outlines", case.name, cells).values()]
    assert all(0.93 < 2 * (own & tumour).sum() / (own.sum() + tumour.sum()) < 1 for own in marked)
    glands = labels_by_rater(cohort / "epithelium", case.name, cells, EPITHELIUM)["rater_01"]
    # The single cells that stray from a sheet are left in the stroma.
    assert (glands[red < 120] == 1).mean() > 0.85


def test_epithelium_is_the_glands_that_were_painted(cohort):
    (core,), (_, cells) = sketch_slide(ISUP, MIXED), picture_and_cells(cohort, MIXED)
    rings = [gland.outline / core.mpp + core.corner for gland in core.glands]
    painted = shapely.union_all([shapely.Polygon(np.column_stack([r.real, r.imag])).buffer(0) for r in rings])
    marked = np.array(list(labels_by_rater(cohort / "epithelium", MIXED.name, cells, EPITHELIUM).values()))
    tissue, inside = (marked >= 0).all(axis=0), shapely.contains_xy(painted, *cells.centres)
    assert 0.9 < (marked == inside)[:, tissue].mean() < 1
    assert marked[:, tissue].mean() == pytest.approx(inside[tissue].mean(), abs=0.03)


def test_the_truth_divides_the_tissue_and_has_the_length_of_the_focus():
    truth, mm = true_outlines(ISUP, REAL_SIZE), REAL_SIZE.scanner.mpp / 1000
    assert list(truth) == ["benign", "G3", "G4", "G5"]
    tissue = shapely.union_all(list(truth.values()))
    assert sum(area.area for area in truth.values()) == pytest.approx(tissue.area)
    assert tissue.area * mm**2 == pytest.approx(4 * 0.7, rel=0.08)
    left, _, right, _ = (truth["G4"] | truth["G5"]).bounds
    assert (right - left) * mm == pytest.approx(1.2, abs=0.12)
    assert abs((left + right) / 2 - lesion_centres(REAL_SIZE)[0].real) * mm < 0.06


def test_a_mimic_is_benign_in_truth_though_some_raters_mark_it(cohort):
    assert set(grades(cohort)[MIMIC.name].values()) == {"benign", "GG1"}
    assert [name for name, area in true_outlines(ISUP, MIMIC).items() if area.area] == ["benign"]


def test_of_raters_who_gave_one_grade_the_strict_mark_more_pattern_4(cohort):
    labels = labels_by_rater(cohort / "outlines", MIXED.name, picture_and_cells(cohort, MIXED)[1])
    alike = [rater for rater in draw_raters(ISUP) if grades(cohort)[MIXED.name].get(rater.name) == "GG2"]
    shares = [pattern_shares(labels[rater.name])[1] for rater in alike]
    assert np.corrcoef([rater.lean for rater in alike], shares)[0, 1] > 0.6


def test_a_rater_who_saw_cancer_where_there_is_no_lesion_marks_one_gland(tmp_path):
    case = replace(BENIGN, severity=1.5)
    write_cohort(tmp_path, ISUP, [case], raters=1, outlines=True)
    (labels,) = labels_by_rater(
        tmp_path / "outlines", case.name, picture_and_cells(tmp_path, case)[1]
    ).values()
    assert 0 < (labels == 1).sum() < 0.03 * (labels == 0).sum()


def test_outlines_written_later_are_the_same_and_change_nothing_else(cohort, tmp_path):
    write_cohort(tmp_path, ISUP, [MIXED, REAL_SIZE])
    (tmp_path / "notes.txt").touch()
    write_outlines(tmp_path, ISUP, [MIXED, REAL_SIZE])
    later, at_once = (
        {
            path: content
            for path, content in contents(folder).items()
            if path.stem in (MIXED.name, REAL_SIZE.name)
        }
        for folder in (tmp_path, cohort)
    )
    assert later == at_once


@pytest.mark.parametrize("real_size", [False, True])
def test_a_bags_outlines_follow_its_features_and_its_raters_grades(tmp_path, real_size):
    simulate(tmp_path, ISUP, cases=24, raters=2, bags=True, outlines=True, real_size=real_size)
    features, tumour, glands, agreed = [], [], [], []
    for name, own in grades(tmp_path).items():
        (cells,) = cells_of(bag := read_bag(tmp_path / "features" / f"{name}.h5"))
        labels = labels_by_rater(tmp_path / "outlines", name, cells)["rater_01"]
        epithelium = labels_by_rater(tmp_path / "epithelium", name, cells, EPITHELIUM)["rater_01"]
        assert min(labels.min(), epithelium.min()) == 0
        agreed.append(grade_of(labels) == own["rater_01"])
        features.append(bag.features)
        tumour.append((labels > 0).mean(axis=(1, 2)))
        glands.append(epithelium.mean(axis=(1, 2)))
    assert np.mean(agreed) > 0.8
    known = np.column_stack([np.concatenate(features), np.ones(sum(map(len, features)))])
    for target in map(np.concatenate, (tumour, glands)):
        assert np.corrcoef(known @ np.linalg.lstsq(known, target)[0], target)[0, 1] > 0.7


def test_a_rater_of_another_task_marks_up_to_their_grade_and_an_abstainer_leaves_the_lesion_out(tmp_path):
    task = load_task("barrett")
    simulate(tmp_path, task, cases=20, raters=5, bags=True, outlines=True)
    seen = set()
    for name, own in grades(tmp_path).items():
        (cells,) = cells_of(read_bag(tmp_path / "features" / f"{name}.h5"))
        for rater, labels in labels_by_rater(
            tmp_path / "outlines", name, cells, task, unmarked="NDBE"
        ).items():
            seen.add(grade := own[rater])
            assert (UNLABELLED in labels) == (grade == "IND")
            assert labels.max() == (0 if grade == "IND" else task.answer(grade))
    assert seen == {"NDBE", "LGD", "HGD", "IND"}


def test_with_no_healthy_class_only_the_lesion_is_labelled(tmp_path):
    task = Task(name="kinds", classes=("a", "b", "é"))
    simulate(tmp_path, task, cases=10, raters=1, bags=True, outlines=True)
    for name, own in grades(tmp_path).items():
        (cells,) = cells_of(read_bag(tmp_path / "features" / f"{name}.h5"))
        (labels,) = labels_by_rater(tmp_path / "outlines", name, cells, task).values()
        assert set(np.unique(labels)) - {UNLABELLED} == {task.answer(own["rater_01"])}


def test_slides_get_outlines_by_default_and_a_later_simulation_removes_them(tmp_path):
    simulate(tmp_path, ISUP, cases=1, raters=2)
    assert {path.name for path in tmp_path.iterdir()} == {"ratings.csv", "slides", "outlines", "epithelium"}
    simulate(tmp_path, ISUP, cases=1, raters=2, outlines=False)
    assert {path.name for path in tmp_path.iterdir()} == {"ratings.csv", "slides"}


@pytest.mark.parametrize("name", ["outlines/rater_01/A1.geojson", "epithelium/Ann/sim0-00001.geojson"])
def test_a_users_own_outlines_are_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text("[]")
    with pytest.raises(GradepanelError, match=name.split("/")[0]):
        simulate(tmp_path, ISUP, cases=1, bags=True)
    with pytest.raises(GradepanelError, match=name.split("/")[0]):
        write_outlines(tmp_path, ISUP, [MIXED])
    assert list(contents(tmp_path).values()) == [b"[]"]


def test_patches_have_no_outlines(tmp_path):
    with pytest.raises(GradepanelError, match="--outlines"):
        simulate(tmp_path / "out", load_task("gleason"), cases=1, outlines=True)
    assert not (tmp_path / "out").exists()
