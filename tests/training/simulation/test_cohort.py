import csv
import subprocess
import sys

import pytest

from gradepanel.bags.storage import read_bag
from gradepanel.errors import GradepanelError
from gradepanel.tasks.task import Task
from gradepanel.tasks.task_files import BUILT_IN, load_task
from gradepanel_training.simulation.cohort import simulate

ISUP = load_task("isup")
ODD_TASKS = [
    Task(name="two", classes=("no", "yes, surely"), ordinal=True),
    Task(name="nominal", classes=("a", "b", "c", "é"), abstentions=("unsure", "unfit")),
    Task(name="twelve", classes=tuple("abcdefghijkl"), ordinal=True),
]


def table(folder):
    with (folder / "ratings.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("task", [*map(load_task, BUILT_IN), *ODD_TASKS], ids=lambda task: task.name)
def test_any_task_gets_its_own_grades_and_a_bag_a_case(task, tmp_path):
    simulate(tmp_path, task, cases=150, raters=3, bags=True, feature_count=16)
    rows = table(tmp_path)
    assert list(rows[0]) == ["case", "patient", "scanner", "consensus", "rater_01", "rater_02", "rater_03"]
    assert {row["consensus"] for row in rows} == set(task.classes)
    assert {row["rater_01"] for row in rows} == {*task.classes, *task.abstentions[:1]}
    assert {path.stem for path in (tmp_path / "features").iterdir()} == {row["case"] for row in rows}
    bag = read_bag(tmp_path / "features" / f"{rows[0]['case']}.h5")
    assert (bag.features.shape[1], bag.recipe.encoder.name, bag.slide.simulated) == (16, "simulated", True)


@pytest.mark.parametrize(("task", "file"), [("isup", "slides/*.tiff"), ("gleason", "images/*.png")])
def test_a_case_is_the_same_in_a_cohort_of_any_size(task, file, tmp_path):
    steps = []
    simulate(tmp_path / "one", load_task(task), cases=1)
    simulate(tmp_path / "three", load_task(task), cases=3, progress=lambda *step: steps.append(step))
    (alone,) = (tmp_path / "one").glob(file)
    assert alone.read_bytes() == min((tmp_path / "three").glob(file)).read_bytes()
    assert table(tmp_path / "one") == table(tmp_path / "three")[:1]
    assert steps == [(1, 3), (2, 3), (3, 3)]


def test_cohorts_of_different_seeds_share_no_patient_or_case(tmp_path):
    for seed in (1, 11):
        simulate(tmp_path / str(seed), ISUP, cases=20, seed=seed, bags=True)
    for column in ("case", "patient"):
        first, second = ({row[column] for row in table(tmp_path / seed)} for seed in ("1", "11"))
        assert first.isdisjoint(second)


def test_an_earlier_simulation_is_replaced_whole(tmp_path):
    simulate(tmp_path, load_task("gleason"), cases=3)
    simulate(tmp_path, ISUP, cases=5, bags=True)
    simulate(tmp_path, ISUP, cases=1, seed=4, bags=True)
    assert {path.as_posix() for path in contents(tmp_path)} == {"ratings.csv", "features/sim4-00001.h5"}


def test_an_interrupted_run_leaves_the_earlier_cohort_as_it_was(tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    simulate(tmp_path, ISUP, cases=3, bags=True)
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path, ISUP, cases=50, seed=1, bags=True, progress=interrupt)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["notes.txt", "ratings.csv", "slides/biopsy.tiff", "features/encoder.onnx"])
def test_a_folder_with_a_users_file_is_refused_untouched(name, tmp_path):
    simulate(tmp_path, ISUP, cases=2, bags=True)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("case,patient,scanner,consensus,rater_01\nS24-1,P1,gt450,GG1,GG1\n")
    before = contents(tmp_path)
    with pytest.raises(GradepanelError, match=name.split("/")[0]):
        simulate(tmp_path, ISUP, cases=2, bags=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"cases": 0}, "--cases"),
        ({"cases": 10**9}, "--cases"),
        ({"raters": 0}, "--raters"),
        ({"bags": True, "tiles": 0}, "--tiles"),
        ({"bags": True, "tiles": 10**6, "feature_count": 1024}, "--tiles"),
        ({"tiles": 10}, "--bags"),
    ],
)
def test_an_impossible_request_is_refused_before_anything_is_written(options, named, tmp_path):
    with pytest.raises(GradepanelError, match=named):
        simulate(tmp_path / "out", ISUP, **{"cases": 2} | options)
    assert not (tmp_path / "out").exists()


def test_the_command_simulates_without_loading_torch(tmp_path):
    script = "from gradepanel_cli.main import main; main()"
    options = [
        "simulate",
        "--out",
        ".",
        "--task",
        "barrett",
        "--cases",
        "4",
        "--bags",
        "--feature-count",
        "8",
    ]
    command = [sys.executable, "-X", "importtime", "-c", script, *options]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert len(table(tmp_path)) == 4
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "h5py" in imported
    assert "torch" not in imported
