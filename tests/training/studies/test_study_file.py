import shutil
from pathlib import Path

import pytest

from gradepanel import GradepanelError
from gradepanel_training.studies.study_file import read_study, write_study

WHOLE = """
table = "tables/Größe \\"1\\".csv"
task = "task.toml"
out = "results"
join = "reads"

[layout]
codes = { "3+4 (7)" = "GG2", "é" = "not rated" }

[finetune]
images = "images"
encoder = "phikon:weights"
out = "tuned"

[[embed]]
inputs = "images"
encoder = "tuned"
out = "bags/tuned"

[[embed]]
inputs = ["images", "more"]
encoder = "timm/resnet18.a1_in1k"
out = "bags/plain"

[evaluate]
methods = "hod"
settings = { bag_tiles = "none", learning_rate = 1e-5, standardise = false }

[flag]
max_missed = 0.05
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "study/weights").mkdir(parents=True)
    (tmp_path / "study/mine.toml").write_text(WHOLE, encoding="utf-8-sig")
    return tmp_path / "study"


def test_paths_are_relative_to_the_file_and_names_stay_names(folder):
    study = read_study(folder / "mine.toml")
    assert (study.table, study.task) == (folder / 'tables/Größe "1".csv', str(folder / "task.toml"))
    assert study.finetune.encoder == f"phikon:{folder / 'weights'}"
    assert [step.encoder for step in study.embed] == [str(folder / "tuned"), "timm/resnet18.a1_in1k"]
    assert study.feature_folders == [folder / "bags/tuned", folder / "bags/plain"]
    assert study.evaluate.settings == {"bag_tiles": None, "learning_rate": 1e-5, "standardise": False}


def test_a_written_study_means_the_same_after_its_whole_folder_has_moved(folder, tmp_path):
    (folder / "tuned").mkdir()
    write_study(read_study(folder / "mine.toml"), folder / "results/study.toml")
    moved = Path(shutil.move(folder, tmp_path / "moved"))
    written = read_study(moved / "results/study.toml").model_dump_json()
    assert written.replace("results/../", "").replace('results/."', 'results"') == (
        read_study(moved / "mine.toml").model_dump_json()
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("table =", "tabel =", "no key 'tabel'"),
        ("methods =", "method =", "no key 'evaluate.method'"),
        ('inputs = "images"', 'slides = "images"', "no key 'embed.slides'"),
        ('task = "task.toml"', "", "task is needed"),
        ("0.05", "5", "flag.max_missed"),
        ('"results"', "results", "is not TOML"),
    ],
)
def test_a_mistake_in_the_file_is_named(folder, old, new, message):
    (folder / "mine.toml").write_text(WHOLE.replace(old, new), encoding="utf-8")
    with pytest.raises(GradepanelError, match=message):
        read_study(folder / "mine.toml")
