import html
import re
from dataclasses import replace

import numpy as np
import pytest
from tests.support.cohorts import ratings_of
from tests.support.scored import results_of, scored_as, slipping

from gradepanel import Task
from gradepanel_training.evaluation.feature_folders import BY_FEATURES, side_by_side
from gradepanel_training.evaluation.folder_comparison import with_folder_comparison
from gradepanel_training.evaluation.metrics import compute_metrics
from gradepanel_training.evaluation.report import write_report

MARKUP = "<script>$\\x$"
RANDOM = np.random.default_rng(0)
TRUTH, SITES = RANDOM.integers(0, 3, 360), np.repeat(["North", MARKUP], 180)
RATINGS = ratings_of(
    slipping(TRUTH, 3, 0.2, RANDOM, columns=3),
    Task(name="steps", classes=("benign", "low", "high"), ordinal=True),
    patients=np.arange(360) // 12,
    consensus=TRUTH,
    columns={"site": tuple(SITES.tolist())},
)
BIASED = replace(RATINGS, answers=np.where((np.arange(360) % 3 == 0)[:, None], 0, RATINGS.answers))


def summary(grades, ratings=RATINGS, flagged=False, **design):
    return compute_metrics(
        results_of(ratings, {"hod": scored_as(ratings, grades, flagged)}, **design), []
    ).summary


def page_of(results, tmp_path):
    metrics = compute_metrics(results, [])
    write_report(results, metrics, tmp_path / "report.html")
    return metrics, (tmp_path / "report.html").read_text()


def test_the_page_opens_with_the_headlines_five_lines_and_keeps_users_text_as_text(tmp_path):
    ratings = replace(BIASED, raters=(MARKUP, "b", "c"))
    grades = np.where((SITES == MARKUP) & (TRUTH == 1), 0, TRUTH)
    metrics, page = page_of(results_of(ratings, {"hod": scored_as(ratings, grades)}), tmp_path)
    lines = [html.unescape(line) for line in re.findall("<dd>(.*?)</dd>", page.partition("<h2")[0])]
    assert lines == metrics.headline.splitlines()
    assert len(lines) == 5
    assert lines[4].startswith("The raters differ systematically from the reference.")
    assert "<script" not in page
    assert page.count(f"<td>{html.escape(MARKUP)}</td>") == 3  # A site, and a rater against each reference.
    for part in (
        "Confusion matrix",
        'alt="ROC curves"',
        "Human raters",
        'id="rater-bias"',
        "Quadratic kappa",
    ):
        assert part in page


def test_a_page_of_vote_counts_with_no_order_names_no_rater_and_accuses_none(tmp_path):
    ratings = replace(RATINGS, task=Task(name="kinds", classes=("a", "b", "c")), named_raters=False)
    _, page = page_of(results_of(ratings, {"hod": scored_as(ratings, TRUTH)}), tmp_path)
    for part in ("Human raters", "Each class against the rest", "No departure in one direction"):
        assert part in page
    for part in ("rater-0", "each pair of raters", "systematically", "Quadratic kappa", "STAPLE"):
        assert part not in page


def test_encoders_stand_side_by_side_and_lead_to_their_own_reports(tmp_path):
    grades = {"poor one": slipping(TRUTH, 3, 0.4, np.random.default_rng(0)), "good": TRUTH}
    by_folder = {
        label: results_of(RATINGS, {"auto": scored_as(RATINGS, own)}) for label, own in grades.items()
    }
    together = side_by_side(by_folder)
    metrics = with_folder_comparison(compute_metrics(together, []), by_folder)
    write_report(together, metrics, tmp_path / "report.html")
    section = (tmp_path / "report.html").read_text().partition("Encoders side by side")[2].partition("<h2")[0]
    links = re.findall('href="(.*?)"', section)
    assert links == [f"{BY_FEATURES}/{label}/report.html" for label in ("poor%20one", "good")]
    poor, good = (metrics.methods[f"auto ({label})"]["kl"].mean for label in grades)
    assert all(text in section for text in (f"{poor:.3f}", f"{good:.3f}", f"{poor - good:+.3f}"))
    assert metrics.recommended == "auto (good)"


@pytest.mark.parametrize(
    ("answers", "models"),
    [([[0]], ["hod"]), ([[0, 1]] * 12, ["consensus", "hod"]), ([[0, 0], [2, 2]] * 6, [])],
    ids=["one benign case", "only ties", "only prior"],
)
def test_a_cohort_that_shows_next_to_nothing_still_gets_its_five_lines(answers, models, tmp_path):
    ratings = ratings_of(answers)
    model = scored_as(ratings, np.zeros(len(ratings), int))
    metrics, page = page_of(results_of(ratings, dict.fromkeys(models, model)), tmp_path)
    assert len(metrics.headline.splitlines()) == 5
    assert not re.search(r"\b(nan|None)\b(?! was)", re.sub('src=".*?"', "", page))


@pytest.mark.parametrize(
    ("chance", "outcome"),
    [(0.02, "grades better than"), (0.2, "is not shown to differ from"), (0.45, "grades worse than")],
)
def test_the_summary_says_how_the_model_compares_with_a_rater(chance, outcome):
    line = summary(slipping(TRUTH, 3, chance, np.random.default_rng(3))).raters
    assert f"Judged by the other raters' vote, hod {outcome} the average rater" in line
    assert f"Judged by the table's reference, it {outcome} that rater" in line


def test_a_better_kappa_does_not_hide_that_less_disease_is_found():
    line = summary(np.where((TRUTH == 1) & (np.arange(360) % 2 == 0), 0, TRUTH)).raters
    assert "grades better than" in line
    assert re.search(r"It finds 7\d% of the cases that are low or above, where a rater finds \d\d%", line)


def test_the_weak_spot_is_where_disease_is_cleared_or_else_would_be_without_the_flag():
    lost = (SITES == "North") & (TRUTH > 0) & (np.arange(360) % 2 == 0)
    where = f"where site is North ({lost.sum()} of {((SITES == 'North') & (TRUTH > 0)).sum()})"
    grades = np.where(lost, 0, TRUTH)
    assert summary(grades).weak_spot.startswith(f"It cleared disease most often {where}")
    assert summary(grades, flagged=lost).weak_spot == (
        f"Without its flag, it would pass {lost.sum()} of {(TRUTH > 0).sum()} diseased cases as benign, "
        f"most often {where}."
    )


def test_a_finished_model_is_named_and_is_not_said_to_have_learnt_from_this_cohorts_raters():
    lines = summary(TRUTH, BIASED, kind="model", model="prostate 1")
    assert lines.cleared.startswith("prostate 1 cleared 360 of 360")
    assert "differ systematically" in lines.caution
    assert "learns its raters" not in lines.caution
