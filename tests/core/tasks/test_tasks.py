import pytest

from gradepanel.errors import TaskError
from gradepanel.tasks.task import Task
from gradepanel.tasks.task_files import BUILT_IN, load_task


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "task.toml").write_text(text, encoding="utf-8")
        return load_task(tmp_path / "task.toml")

    return load


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_task_has_its_files_name_and_survives_json(name):
    task = load_task(name.upper())
    assert task.name == name
    assert Task.model_validate_json(task.model_dump_json()) == task


@pytest.mark.parametrize(
    "text",
    ["GG2", "gg 2", "ISUP-2", "isup_2", "2", "2.0", "2,00", "3 + 4", "Gleason 3+4=7", "Gleason 7 (3+4)"],
)
def test_a_grade_is_known_by_its_usual_spellings(text):
    assert load_task("isup").answer(text) == 2


@pytest.mark.parametrize("text", ["", "7", "6", "-1", "2.5", "20", "1-2", "3+4?"])
def test_a_doubtful_spelling_is_no_grade(text):
    assert load_task("isup").answer(text) is None


def test_a_space_between_digits_does_not_make_one_number():
    assert Task(name="t", classes=("1", "2", "12")).answer("1 2") is None


def test_signs_tell_grades_apart(load):
    task = load('name = "t"\nclasses = ["HER2-", "HER2+", "ER-", "ER", -1, 1]')
    assert [task.answer(text) for text in ("her2-", "her2 +", "er-", "er", "-1", "1")] == list(range(6))


def test_ind_is_an_abstention_in_one_barrett_task_and_a_class_in_the_other():
    assert (load_task("barrett").answer("indefinite"), load_task("barrett").answers) == (3, 4)
    assert (load_task("barrett-ind").answer("indefinite"), load_task("barrett-ind").answers) == (1, 4)


def test_a_task_file_needs_only_a_name_and_classes(load):
    task = load('\ufeffname = "t"\nclasses = ["a", "b"]')
    assert (task.ordinal, task.unit, task.tile_mpp, task.panel_size, task.consensus) == (
        False,
        "slide",
        1,
        5,
        0.75,
    )


def test_extending_replaces_keys_and_adds_aliases(load):
    task = load('extends = "barrett"\nname = "ours"\nalways_flagged = ["HGD"]\n[aliases]\nLGD = ["mild"]')
    assert (task.name, task.always_flagged, task.boundaries) == ("ours", ("HGD",), ("LGD", "HGD"))
    assert task.answer("mild") == task.answer("low grade") == 1


def test_numbered_classes_may_be_written_bare_in_every_list(load):
    task = load('name = "t"\nclasses = [1, 2, 3]\nordinal = true\nboundaries = [2]\n[aliases]\n3 = [4]')
    assert (task.boundaries, task.answer("4")) == (("2",), 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name = "t"', "classes"),
        ('name = "t"\nclasses = ["a", "A"]', "would mean both"),
        ('name = "t"\nclasses = ["a", " "]', "empty"),
        ('name = "t"\nclasses = ["a", "b", "c"]\nboundaries = ["b"]', "ordinal = true"),
        ('extends = "isup"\npanelsize = 3', "panelsize"),
        ('extends = "isup"\nconsensus = 75', "consensus"),
        ('extends = "isup"\nboundaries = ["benign"]', "boundaries names 'benign'"),
        ('extends = "isup"\nclasses = [["a"], ["b"]]', "classes"),
        ('extends = "isup"\n[aliases]\nGG1 = ["3+4"]', "would mean both"),
        ('extends = "lung"', "not one of"),
        ("name: t", "not TOML"),
    ],
)
def test_a_mistake_in_a_task_file_is_named(load, text, message):
    with pytest.raises(TaskError, match=message):
        load(text)


def test_an_unknown_task_lists_the_built_in_ones():
    with pytest.raises(TaskError, match="budding, epithelium, gleason, isup"):
        load_task("prostate")
