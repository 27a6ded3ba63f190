import numpy as np
import pytest
from tests.support.cohorts import QUICK, simulated_cohort

from gradepanel import GradepanelError
from gradepanel_training import calibrate, read_ratings, train

COUNTS = [[3, 0, 0, 0, 0, 0], [1, 2, 0, 0, 0, 0], [0, 0, 2, 1, 0, 0], [0, 0, 0, 0, 1, 2], [0, 3, 0, 0, 0, 0]]
ROWS = "".join(f"c{at},{','.join(map(str, row))}\n" for at, row in enumerate(COUNTS))
CLEAN = "case,benign,GG1,GG2,GG3,GG4,GG5\n" + ROWS
FORMS = {
    "clean": CLEAN,
    "another name for the cases": CLEAN.replace("case", "Biopsy"),
    "empty for none": CLEAN.replace(",0", ","),
    "decimals": CLEAN.replace(",2", ",2.0"),
    "other spellings": "case,Negative,3+3,7a,7b,Gleason 8,ISUP 5\n" + ROWS,
    "prefixes": "case,n_benign,votes_GG1,GG2 (n),GG3 votes,# GG4,count GG5\n" + ROWS,
    "numbers": "case,0,1,2,3,4,5\n" + ROWS,
    "a total and a block": CLEAN.replace("\n", ",3,1\n").replace("GG5,3,1", "GG5,Total,Block"),
}


@pytest.mark.parametrize("form", FORMS)
def test_votes_under_the_grades_names_are_counts(read, form):
    ratings = read(FORMS[form], "isup")
    assert ratings.counts.tolist() == COUNTS
    assert not ratings.named_raters
    assert "15 ratings" in ratings.summary()
    assert "Vote counts" in ratings.summary()


def test_columns_for_one_grade_add_up_and_asap_abstains(read):
    ratings = read(
        "case,benign,HGPIN,ASAP,4+4,3+5,Final diagnosis\na,1,1,1,0,0,ASAP\nb,0,0,0,1,2,GG4\n", "isup"
    )
    assert ratings.counts.tolist() == [[2, 0, 0, 0, 0, 0, 1], [0, 0, 0, 0, 3, 0, 0]]
    assert ratings.reference.tolist() == [-1, 4]


def test_no_column_of_answers_leans(read):
    ratings = read("case,NDBE,HGD\n" + "".join(f"c{at},1,1\n" for at in range(200)))
    assert ratings.answers.mean(axis=0) == pytest.approx([1, 1], abs=0.2)


def test_raters_beside_their_own_tally_keep_their_names(read):
    ratings = read("case,Ann,Bo,NDBE,LGD\na,NDBE,LGD,1,1\nb,LGD,LGD,0,2\n")
    assert (ratings.raters, ratings.named_raters) == (("Ann", "Bo"), True)


def test_numbered_columns_with_uneven_totals_need_the_option(read, refusal):
    text = FORMS["numbers"].replace("c0,3", "c0,4")
    assert "--vote-counts" in refusal(text, "isup")
    assert read(text, "isup", vote_counts=True).counts[0, 0] == 4


MISTAKES = {
    "Row 2 has '0.5' in 'NDBE'": "case,NDBE,LGD\na,0.5,0.5\n",
    "Row 2 has '-1'": "case,NDBE,LGD\na,-1,2\n",
    "like percentages": "case,NDBE,LGD\na,33,67\nb,100,0\n",
    "Row 2 has 4 in 'n'": "case,NDBE,LGD,n\na,1,2,4\n",
    "--ignore-column unsure": "case,NDBE,LGD,unsure\na,1,2,1\n",
    "Row 6 is the sum of the others": "case,NDBE,LGD\na,1,2\nb,3,0\nc,0,3\nd,2,1\nGesamt,6,6\n",
    "No rating for 1 case: 'b'": "case,NDBE,LGD\na,1,2\nb,0,0\n",
    "Case 'a' is in rows 2 and 3": "case,NDBE,LGD\na,1,2\na,0,1\n",
}


@pytest.mark.parametrize("message", MISTAKES)
def test_what_is_no_count_is_named(refusal, message):
    assert message in refusal(MISTAKES[message])


def counts_of(cohort, folder):
    named = cohort.table
    rows = zip(named.cases, named.patients, *named.counts.T, strict=True)
    lines = [("case", "patient", *named.task.classes), *rows]
    (folder / "counts.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return read_ratings(folder / "counts.csv", named.task)


def test_counts_train_and_calibrate_a_model_that_names_no_rater(tmp_path):
    cohort, site = (simulated_cohort(tmp_path / f"{seed}", cases=260, seed=seed) for seed in (0, 1))
    counts, quiet = counts_of(cohort, tmp_path), {"report": lambda _: None}
    assert np.array_equal(counts.counts, cohort.table.counts)
    for method in ("panel", "ldm", "cldm"):
        with pytest.raises(GradepanelError, match="vote counts"):
            train(counts, cohort.folder, tmp_path / "refused", method=method, **quiet)

    model = train(counts, cohort.folder, tmp_path / "model", settings=QUICK, **quiet)
    assert model.manifest.raters == ()
    assert all(name.startswith("hod") for name in model.manifest.training["candidates"])
    tuned = calibrate(counts_of(site, tmp_path), site.folder, model, tmp_path / "site", **quiet)
    assert tuned.manifest.training["site_splits"]["calibration"]["cases"] > 0
