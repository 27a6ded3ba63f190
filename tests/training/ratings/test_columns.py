"""Which columns of a table are raters. All ratings here are simulated."""

import csv
import io

import numpy as np
import pytest

from gradepanel_training.ratings.ratings import NOT_RATED

CASES = 60
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.choice(6, CASES, p=[0.35, 0.2, 0.15, 0.1, 0.1, 0.1])
GRADES = np.clip(TRUTH + RANDOM.choice([-1, 0, 1], (3, CASES), p=[0.15, 0.7, 0.15]), 0, 5)
RATERS = dict(zip(("Ann", "Bo", "Cy"), GRADES, strict=True))
NAMES = np.array(["benign", "GG1", "GG2", "GG3", "GG4", "GG5"])
NUMBERS = {
    "at random": RANDOM.integers(1, 5, CASES),
    "counting up": np.arange(CASES) % 6,
    "rising with the grade": np.clip(np.rint(2.3 + 0.45 * TRUTH + RANDOM.normal(0, 0.9, CASES)), 1, 5),
    "constant": np.full(CASES, 2),
    "yes or no": (RANDOM.random(CASES) < 0.1 * TRUTH) * 1,
}
POOR = np.where(RANDOM.random(CASES) < 0.6, RANDOM.integers(0, 6, CASES), TRUTH)


def table(**columns):
    rows = zip(range(1000, 1000 + CASES), *columns.values(), strict=True)
    csv.writer(text := io.StringIO()).writerows([("case", *columns), *rows])
    return text.getvalue()


def first(raters):
    return dict(list(RATERS.items())[:raters])


@pytest.mark.parametrize("raters", [1, 2, 3])
@pytest.mark.parametrize(
    "name",
    [
        *("PI-RADS", "PIRADS score", "Block", "Core no.", "coreNumber", "Age band", "Ann confidence"),
        *("grading_complete", "redcap_repeat_instance", "stains___2", "Primary pattern", "HGPIN"),
    ],
)
def test_a_column_that_is_named_as_a_description_is_left_out_and_kept(read, name, raters):
    ratings = read(table(**{name: NUMBERS["at random"]}, **first(raters)), "isup")
    assert np.array_equal(ratings.answers.T, GRADES[:raters])
    assert ratings.column(name) == tuple(map(str, NUMBERS["at random"]))
    assert f"{name} (left out: describes the case)" in ratings.summary()


@pytest.mark.parametrize("raters", [1, 2, 3])
@pytest.mark.parametrize("numbers", NUMBERS)
def test_numbers_under_an_unknown_name_stop_with_the_option_that_settles_it(read, refusal, numbers, raters):
    text = table(Zeile=NUMBERS[numbers], **first(raters))
    message = refusal(text, "isup")
    assert "'Zeile'" in message
    assert "--ignore-column Zeile" in message or raters == 1  # Of two columns, either may be the rater.
    assert np.array_equal(read(text, "isup", ignore_columns=["Zeile"]).answers.T, GRADES[:raters])


def test_two_strangers_do_not_vouch_for_each_other(refusal):
    text = table(**RATERS, Zeile=NUMBERS["counting up"], Reihe=NUMBERS["counting up"])
    assert "--ignore-column Zeile --ignore-column Reihe" in refusal(text, "isup")


def test_a_strange_column_is_told_from_raters_who_never_meet(read, refusal):
    apart = {f"reader {n}": np.where(np.arange(CASES) % 3 == n, GRADES[n].astype(str), "") for n in range(3)}
    assert len(read(table(**apart), "isup").raters) == 3
    assert "--ignore-column Zeile" in refusal(table(**apart, Zeile=NUMBERS["at random"]), "isup")


def test_a_poor_rater_is_read_and_pointed_out(read):
    ratings = read(table(**RATERS, Dee=POOR), "isup")
    assert ratings.raters == ("Ann", "Bo", "Cy", "Dee")
    assert "Check: 'Dee' agrees little" in ratings.summary()
    assert "Check" not in read(table(**RATERS), "isup").summary()


@pytest.mark.parametrize(
    "columns",
    [
        {**RATERS, "Dr Block": NUMBERS["at random"]},
        {**RATERS, "Trainee": NUMBERS["at random"]},
        {**RATERS, "Dee": NAMES[NUMBERS["at random"]]},
        dict(zip("ABCD", [*GRADES, NUMBERS["at random"]], strict=True)),
        dict(zip(("p1", "p2", "p3", "p4"), [*GRADES, NUMBERS["constant"]], strict=True)),
        dict(zip(("Ann diagnosis", "Max", "Site pathologist"), GRADES, strict=True)),
        dict(zip(("GT", "RP", "JS"), GRADES, strict=True)),
        dict(zip(("Ann round 2", "Lab 1", "core_bo"), GRADES, strict=True)),
        dict(zip("123", GRADES, strict=True)),
    ],
)
def test_evident_raters_are_read_however_they_grade(read, columns):
    assert read(table(**columns), "isup").raters == tuple(columns)


def test_bare_numbers_beside_spelt_grades_must_agree_with_them(read, refusal):
    spelt = {name: NAMES[grades] for name, grades in first(2).items()}
    assert read(table(**spelt, Cy=GRADES[2]), "isup").raters == ("Ann", "Bo", "Cy")
    cores = np.where(TRUTH > 0, np.arange(CASES) % 5 + 1, 0)
    assert "'Zeile' holds bare numbers" in refusal(table(**spelt, Zeile=cores), "isup")


def test_a_rater_who_is_named_like_a_description_is_not_dropped(read, refusal):
    text = table(**first(2), Block=GRADES[2])
    assert "'Block' is named like no rater, but holds grades like one" in refusal(text, "isup")
    assert read(text, "isup", rater_patterns=["Ann", "Bo", "Block"]).raters == ("Ann", "Bo", "Block")


def test_a_wildcard_leaves_out_what_describes_the_cases(read):
    text = table(grading_ann=GRADES[0], grading_bo=GRADES[1], grading_complete=NUMBERS["constant"])
    assert read(text, "isup", rater_patterns=["grading_*"]).raters == ("grading_ann", "grading_bo")


@pytest.mark.parametrize(
    "name", ["Final diagnosis", "final_dx", "Reference standard", "Ground truth", "Consensus ISUP", "Konsens"]
)
def test_a_reference_is_known_by_its_name(read, name):
    ratings = read(table(**RATERS, **{name: NAMES[TRUTH]}), "isup")
    assert ratings.raters == tuple(RATERS)
    assert np.array_equal(ratings.consensus, TRUTH)
    assert f"{name} (consensus)" in ratings.summary()


def test_a_reference_alone_is_the_one_rater(read):
    ratings = read(table(**{"Final diagnosis": TRUTH, "Block": NUMBERS["at random"]}), "isup")
    assert (ratings.raters, ratings.consensus) == (("Final diagnosis",), None)


@pytest.mark.parametrize(
    "name",
    ["Diagnosis", "Original report", "AI", "Prostatectomy GG", "Reference pathologist", "Highest ISUP"],
)
def test_a_grade_that_may_be_nobodys_opinion_stops(read, refusal, name):
    text = table(**RATERS, **{name: NAMES[TRUTH]})
    assert "--consensus-column" in refusal(text, "isup")
    assert read(text, "isup", consensus_column=name).raters == tuple(RATERS)


def test_a_column_worked_out_from_the_raters_stops_under_any_name(refusal):
    assert "'Oordeel' is the other columns' highest grade" in refusal(
        table(**RATERS, Oordeel=GRADES.max(axis=0)), "isup"
    )
    assert "'Oordeel' is the other columns' majority" in refusal(
        table(**RATERS, Oordeel=np.median(GRADES, axis=0)), "isup"
    )


def test_two_references_must_be_chosen_between(read, refusal):
    text = table(**RATERS, majority=GRADES[0], final=TRUTH)
    assert "'majority', 'final' could be the reference" in refusal(text, "isup")
    assert np.array_equal(read(text, "isup", consensus_column="final").consensus, TRUTH)


@pytest.mark.parametrize("name", ["Remarks", "Dr Lee comments", "Huomautukset"])
def test_free_text_is_left_out_and_the_summary_says_so(read, name):
    remarks = ["", "benign", *(f"folded at level {n}, cut again" for n in range(CASES - 2))]
    ratings = read(table(**RATERS, **{name: remarks}), "isup")
    assert ratings.raters == tuple(RATERS)
    assert f"{name} (left out: free text)" in ratings.summary()


@pytest.mark.parametrize(
    "cells",
    [
        ["GG 2 or so I think", *NAMES[TRUTH[1:]]],
        ["GGG2", *[""] * (CASES - 1)],
        np.array(["no cancer seen here", "low risk cancer", "high risk cancer"])[TRUTH // 2],
        [f"Gleason 3+4 in {n}% of the core" for n in range(CASES)],
    ],
)
def test_a_rater_whose_cells_are_not_understood_is_never_free_text(refusal, cells):
    assert "'Dee'" in refusal(table(**RATERS, Dee=cells), "isup")


def test_what_may_name_the_patients_is_not_left_out(read, refusal):
    text = table(MRN=np.arange(CASES) // 12, **RATERS)
    assert "--patient-column MRN" in refusal(text, "isup")
    assert read(text, "isup", patient_column="MRN").patient_count == 5


def test_a_long_table_has_its_reference_in_a_column_or_among_the_raters(read):
    for text in (
        "case,rater,grade,Final diagnosis\na,Ann,LGD,HGD\nb,Ann,NDBE,\n",
        "case,rater,grade\na,Ann,LGD\na,Final diagnosis,HGD\nb,Ann,NDBE\n",
    ):
        ratings = read(text)
        assert (ratings.raters, ratings.consensus.tolist()) == (("Ann",), [2, NOT_RATED])


def test_a_description_among_a_long_tables_raters_stops(read, refusal):
    text = "case,rater,grade\na,Ann,2\na,PI-RADS,4\na,Age,71\n"
    assert "Row 3 has 'PI-RADS'" in refusal(text, "isup")
    assert read(text, "isup", rater_patterns=["Ann"]).answers.tolist() == [[2]]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("tumour_mm", ["3,5", "2", "<1", "n/a"]),
        ("Tumor length", ["3.5 mm", "2.0", "< 1mm", ""]),
        ("Cancer size (cm)", ["0.35", "2 mm", "<0,1", "see report"]),
    ],
)
def test_a_tumours_length_is_kept_in_millimetres(read, name, cells):
    rows = "".join(f"c{at};{cell};2\n" for at, cell in enumerate(cells))
    ratings = read(f"case;{name};Ann\n{rows}", "isup")
    assert (ratings.raters, ratings.columns["tumour_mm"]) == (("Ann",), ("3.5", "2", "0.99", ""))
    assert "no length for 1 case" in ratings.summary()


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("7", "two grade groups"), ("8", "bare number is a grade group"), ("3+4=8", "contradict")],
)
def test_unclear_gleason_notation_stops_with_its_cause(refusal, cell, cause):
    assert cause in refusal(f"case,Ann\na,3+3\nb,{cell}\n", "isup")


def test_bare_gleason_patterns_are_not_grade_groups(read, refusal):
    assert "may be Gleason patterns" in refusal("case,Gleason\na,3\nb,4\nc,0\n", "isup")
    assert read("case,Gleason grade group\na,3\nb,4\n", "isup").answers.tolist() == [[3], [4]]
