import json
from itertools import product
from pathlib import Path

import pytest

from gradepanel.tasks.task import Task
from gradepanel.tasks.task_files import load_task

ISUP = load_task("isup")
ASAP = 6
GROUPS = {(3, 3): 1, (3, 4): 2, (4, 3): 3, (4, 4): 4, (3, 5): 4, (5, 3): 4, (4, 5): 5, (5, 4): 5, (5, 5): 5}
FORMS = [
    *("{a}+{b}", "{a} + {b} = {sum}", "{a}+{b} ({sum})", "{sum}({a}+{b})", "GS {sum} ({a}+{b})", "GS{a}+{b}"),
    *("Gleason score: {a}+{b}={sum}/10.", "Gleason ({a}+{b})", "{a}+{b}={sum} (Grade Group {group})"),
    *("ISUP {group}; Gl. {sum}", "Acinar adenocarcinoma, Gleason {a}+{b}, with HGPIN", "GG{group} [{a}+{b}]"),
]


@pytest.mark.parametrize("form", FORMS)
def test_every_score_is_read_in_every_form(form):
    for (a, b), group in GROUPS.items():
        assert ISUP.answer(form.format(a=a, b=b, sum=a + b, group=group)) == group


def test_a_score_whose_parts_disagree_is_no_grade():
    for (a, b), total, group in product(GROUPS, range(6, 11), range(6)):
        expected = group if (total, group) == (a + b, GROUPS[a, b]) else None
        assert ISUP.answer(f"{a}+{b}={total} (GG{group})") == expected


KNOWN = {
    0: ["0+0", "ISUP 0", "HGPIN", "HG-PIN", "high-grade PIN", "Benign, HGPIN"],
    1: ["Gleason 6", "GS6", "Gleason score 6"],
    2: ["7a", "7 A", "Gleason 7a (3+4)", "WHO/ISUP grade group II", "Gleason grade group 2", "ISUP 2.0"],
    3: ["7b", "GS 7 (ISUP 3)", "3"],
    5: ["Gleason 9", "GS 10", "5"],
    ASAP: ["ASAP", "asap", "Atypical small acinar proliferation", "HGPIN + ASAP", "benign/ASAP", "PINATYP"],
}


@pytest.mark.parametrize("answer", KNOWN)
def test_sums_letters_and_findings_are_known(answer):
    assert [ISUP.answer(text) for text in KNOWN[answer]] == [answer] * len(KNOWN[answer])


@pytest.mark.parametrize(
    "text",
    [
        *("7", "7.0", "Gleason 7", "GS 7", "6", "8", "10", "(6)", "6.", "Gleason 3", "Gleason 5", "7b (3+4)"),
        *("3+4+5", "2+3", "3+6", "33+4", "3+45", "3+4 or 4+3", "3+4/4+3", "GG2-3", "GG2/3", "Gleason 6-7"),
        *("Gleason 6.5", "GG12", "no HGPIN", "ASAP vs 3+3", "ASAP/3+3", "benign/3+3", "carcinoma", "IDC-P"),
        *("HGPIN with carcinoma", "?3+3", "and", "6 with HGPIN"),
    ],
)
def test_a_hedge_or_a_bare_sum_is_no_grade(text):
    assert ISUP.answer(text) is None


def test_a_task_knows_only_the_notation_of_its_own_grades():
    patterns, barrett = load_task("gleason"), load_task("barrett")
    assert [patterns.answer(text) for text in ("Gleason pattern 4", "pattern 5", "Gleason 3")] == [2, 3, 1]
    assert {task.answer(text) for task in (patterns, barrett) for text in ("3+4", "ASAP", "HGPIN")} == {None}


def test_a_tasks_own_spellings_come_first():
    task = Task(
        name="t", classes=("HGPIN", "ASAP", "low", "high"), aliases={"low": ("GG1",), "high": ("GG2",)}
    )
    assert [task.answer(text) for text in ("hgpin", "PINATYP", "Gleason 6", "7a", "7b")] == [0, 1, 2, 3, None]


def test_a_stored_task_keeps_its_spellings_gains_the_notation_and_equals_the_built_in_one():
    manifest = Path(__file__).parents[2] / "release/format-1/models/panel/manifest.json"
    fields = json.loads(manifest.read_text())["task"]
    stored = Task.model_validate(fields)
    assert stored == ISUP != ISUP.abstaining()
    assert stored.model_dump(mode="json")["aliases"] == fields["aliases"]
    assert (stored.answer("7b"), stored.answer("ASAP")) == (3, ASAP)
    for grade, spellings in stored.aliases.items():
        assert {ISUP.answer(text) for text in spellings} == {ISUP.classes.index(grade)}
