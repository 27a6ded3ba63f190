import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gradepanel_training.ratings.ratings import NOT_RATED, RatingsError

WIDE = "Biopsy,Ann,Bo\n007,NDBE,IND\nS1.2,,HGD\n"
LONG = "case,rater,grade\n007,Ann,NDBE\n007,Bo,IND\nS1.2,Bo,HGD\n"
PANDA = """image_id,data_provider,isup_grade,gleason_score
a,karolinska,0,0+0
b,radboud,4,4+4
c,radboud,0,negative
"""

FORMS = {
    "wide": WIDE,
    "long": LONG,
    "semicolons": WIDE.replace(",", ";"),
    "tabs": LONG.replace(",", "\t"),
    "windows": "\ufeff" + WIDE.replace("\n", "\r\n"),
    "title": "Dysplasia study\n\n" + WIDE,
    "padded title": "Dysplasia study,,\nExported,2025-03-01,\n" + WIDE,
    "title with commas": "Round 1, site 2, blinded, final\n" + WIDE.replace(",", ";"),
    "wide title": "Study,Barrett,Round,1\n" + LONG,
    "separator line": "sep=;\n" + LONG.replace(",", ";"),
    "empty rows and columns": ",,,,\n,Biopsy,Ann,,Bo,\n\n,007,NDBE,,IND,\n,,,,,\n,S1.2,,,HGD,\n",
    "stray spaces": WIDE.replace(",", " , ").replace("HGD", "\u00a0HGD\u200b"),
    "unnamed cases": WIDE.removeprefix("Biopsy"),
    "letter case": "CASE,Rater,GRADE\n007,Ann,ndbe\n007,Bo,Indefinite\nS1.2,BO,High Grade\n",
    "other order": "grade,rater,case\nIND,Bo,007\nHGD,Bo,S1.2\nNDBE,Ann,007\n",
    "long with gaps": LONG + "S1.2,Ann,n/a\n",
    "cases last": "Notes,Ann,Bo,Biopsy,Notes\n,NDBE,IND,007,\n,,HGD,S1.2,faded\n",
    "rater without ratings": WIDE.replace("Bo", "Bo,Cy"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_ratings(read, form):
    ratings = read(FORMS[form])
    assert ratings.cases == ratings.patients == ("007", "S1.2")
    assert ratings.raters == ("Ann", "Bo")
    assert ratings.answers.tolist() == [[0, 3], [NOT_RATED, 2]]


@pytest.mark.parametrize("gap", ["NA", "n/a", "#N/A", "nan", "-", "–", ".", "NULL", "Not rated"])
def test_the_usual_marks_mean_not_rated(read, gap):
    assert read(f"case,A,B\n1,{gap},LGD\n2,LGD,LGD\n").answers[0].tolist() == [NOT_RATED, 1]


def test_a_decimal_zero_changes_no_grade(read):
    assert read("case;A;B\nx;1,0;2.00\ny;1;2\n", "isup").answers.tolist() == [[1, 2], [1, 2]]


def test_codes_come_before_the_tasks_own_numbers(read):
    ratings = read(
        "case,A,B\nx,0,1.0\ny,2,GG3\n", "isup", codes={"0": "not rated", "1": "benign", "2": "GG1"}
    )
    assert ratings.answers.tolist() == [[NOT_RATED, 0], [1, 3]]


def test_a_number_left_out_of_the_codes_is_not_read_on_the_tasks_scale(refusal):
    message = refusal("case,A\nx,1\ny,2\nz,3\n", "isup", codes={"1": "benign", "2": "GG1"})
    assert "Row 4, column 'A': '3' is not among the codes" in message


def test_a_code_for_gaps_alone_leaves_the_tasks_numbers(read):
    assert read("case,A,B\nx,9,2\ny,0,2\n", "isup", codes={"9": "not rated"}).answers[:, 0].tolist() == [
        -1,
        0,
    ]


def test_columns_with_a_role_are_never_raters(read):
    ratings = read(
        "case,Patient ID,Split,slides,Site,scanner,Majority,A\n"
        "a,P1,Training,a1.svs; a2.svs,1,2,3,1\n"
        "b,p1,TEST,,1,2,,2\n"
        "c,,calibration,c.svs,2,2,0,0\n",
        "isup",
    )
    assert ratings.raters == ("A",)
    assert ratings.patients == ("P1", "P1", "c")
    assert ratings.splits == ("train", "test", "calibration")
    assert ratings.slides == (("a1.svs", "a2.svs"), (), ("c.svs",))
    assert ratings.consensus.tolist() == [3, NOT_RATED, 0]
    assert ratings.column("site") == ("1", "1", "2")
    assert "empty for 1 case, each taken as its own patient" in ratings.summary()


def test_a_layout_names_roles_and_raters_and_keeps_the_rest(read):
    table = "block,id,MRN,dx,Path 1,path 2,age\n1,a,9,LGD,LGD,HGD,61\n"
    ratings = read(
        table, case_column="ID", patient_column="mrn", consensus_column="dx", rater_patterns=["path*"]
    )
    assert (ratings.cases, ratings.patients, ratings.raters) == (("a",), ("9",), ("Path 1", "path 2"))
    assert ratings.columns["age"] == ("61",)
    assert "block (ignored), id (case), MRN (patient), dx (consensus), age (ignored)" in ratings.summary()


def test_a_long_table_may_state_a_cases_facts_once_and_differ_in_other_columns(read):
    ratings = read("case,rater,grade,patient,consensus,day\na,A,LGD,,lgd,Mon\nA,B,HGD,P,low grade,Tue\n")
    assert (ratings.patients, ratings.consensus.tolist()) == (("P",), [1])
    assert ratings.columns["day"] == ("Mon; Tue",)


def test_a_long_tables_raters_are_in_the_order_of_their_names(read):
    assert read("case,rater,grade\na,r10,LGD\na,r2,HGD\n").raters == ("r2", "r10")


def test_a_raters_name_may_be_typed_in_several_ways(read):
    names = ["Dr. Lee", "dr  lee", "Dr Lee.", "Dr \uff2cee", "1.1", "11", "11.0"]
    table = "case,rater,grade\n" + "".join(f"c{at},{name},LGD\n" for at, name in enumerate(names))
    assert read(table).raters == ("1.1", "11", "Dr. Lee")


def test_rows_are_numbered_as_in_a_spreadsheet(read):
    assert read('Title\n\ncase,site,A\na,"two\nlines",LGD\n\nb,x,HGD\n').rows == (4, 6)


def test_one_rater_alone_is_a_table(read):
    assert read(PANDA, "isup", grade_column="isup_grade").answers.tolist() == [[0], [4], [0]]
    assert read("case,grade\na,LGD\n").raters == ("grade",)


def test_one_grade_in_two_notations_is_not_two_raters(read, refusal):
    assert "--ignore-column gleason_score" in refusal(PANDA, "isup")
    assert len(read(PANDA, "isup", rater_patterns=["*"]).raters) == 2


def test_a_no_break_space_in_a_name_is_a_space(read):
    ratings = read("case,rater,grade\nB\xa01,Ann\xa0Lee,LGD\n")
    assert (ratings.cases, ratings.raters) == (("B 1",), ("Ann Lee",))


MISTAKES = {
    "Row 3, column 'A': 'LDG' is not a grade of barrett": "case,A\na,LGD\nb,LDG\nc,HGD\n",
    "Row 2, column 'grade': 'none'": "case,rater,grade\na,A,none\n",
    "Row 2, column 'consensus': 'x'": "case,A,consensus\na,LGD,x\n",
    "Case 'a' is in rows 2 and 4": "case,A\na,LGD\nb,LGD\nA,LGD\n",
    "Rows 2 and 3 both hold 'Ann'": "case,rater,grade\na,Ann,LGD\na,ann,LGD\n",
    "No rating for 1 case: 'b' (row 3)": "case,A\na,LGD\nb,\n",
    "No rating for 1 case: 'c' (row 3)": "case,rater,grade\na,A,LGD\nc,A,-\n",
    "Row 3 names no case": "case,rater,grade\na,A,LGD\n,B,LGD\n",
    "Row 3 has '#REF!' for the case's name": "case,A\na,LGD\n#REF!,LGD\n",
    "Row 3 has 'NA' for the patient's name": "case,patient,A\na,,LGD\nb,NA,LGD\nc,NA,HGD\n",
    "Row 3 is called 'Median'": "case,A\na,LGD\nMedian,LGD\n",
    "Row 2 has a grade but no rater": "case,rater,grade\na,,LGD\n",
    "patient 'P' in row 2 but 'Q' in row 3": "case,rater,grade,patient\na,A,LGD,P\na,B,LGD,Q\n",
    "consensus 'LGD' in row 2 but 'HGD' in row 3": "case,rater,grade,consensus\na,A,LGD,LGD\na,B,LGD,HGD\n",
    "Row 2 has the split 'val'": "case,split,A\na,val,LGD\n",
    "Row 3 has no split": "case,split,A\na,test,LGD\nb,,LGD\n",
    "--ignore-column 'my list'": "case,A,my list\na,LGD,faded\n",
    "column C, which has no name": "case,A\na,LGD,HGD\n",
    "both column B and column C": "case,Ann,ann\na,LGD,HGD\n",
    "--rater-column NAME": "case,reader,grade\na,Ann,LGD\n",
    "Name it with --grade-column": "case,rater,score\na,Ann,LGD\n",
    "Row 1 holds grades where the header should be": "a,LGD,HGD\nb,LGD,LGD\n",
    "No column is left for a rater": "case,consensus\na,LGD\n",
    "no ratings below the header": "case,A\n",
    "No header was found": "",
    "Row 2 is not valid CSV": 'case,A,site\na,LGD,"Leeds\nb,LGD,York\n',
    "not UTF-8": "case,Müller\na,LGD\n".encode("cp1252"),
    "--ignore-column x --ignore-column y": "case,x,Ann,y\na,71,LGD,small\n",
    "NUL bytes": "case,rater,grade\na,Ann,LGD\nb,Ann\0,LGD\n",
    "Also unknown: 'severe'": "case,rater,grade\na,Ann,mild\nb,Ann,mild\nc,Ann,severe\n",
    "limit of 1,000 raters": "case,rater,grade\n" + "".join(f"a,r{n},LGD\n" for n in range(1001)),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_with_its_place(refusal, message):
    assert message in refusal(MISTAKES[message])


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"consensus_column": "dx"}, "--consensus-column 'dx' matches no column"),
        ({"rater_patterns": ["path*"]}, "--rater-pattern 'path*' matches no column"),
        ({"ignore_columns": ["notes"]}, "--ignore-column 'notes' matches no column"),
        ({"codes": {"1": "mild"}}, "mean 'mild'"),
        ({"codes": {"1": "LGD", "1.0": "HGD"}}, "two meanings"),
        ({"sheet": "Round 1"}, "Leave out --sheet"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused(refusal, layout, message):
    assert message in refusal(WIDE, **layout)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.lists(st.sampled_from(["case", "rater", "grade", "patient", "a", "b", "LGD", "", '"']), max_size=4)
    )
)
def test_any_table_is_either_refused_or_has_a_rating_for_every_case(read, rows):
    with contextlib.suppress(RatingsError):
        ratings = read("\n".join(map(",".join, rows)))
        assert len(ratings) > 0
        assert ratings.counts.any(axis=1).all()
