import re
from dataclasses import replace

import numpy as np
import pytest
from markupsafe import escape
from tests.support.rated_cases import noisy_answers, ratings_of

from gradepanel.tasks.task import Task
from gradepanel_training.pages.raters_page import write_raters_page
from gradepanel_training.ratings.report import agreement_report

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
MARKUP = '"><img data-injected> $\\x$ 田'


@pytest.fixture
def page(tmp_path):
    def page(ratings, name="ratings.csv"):
        write_raters_page(agreement_report(ratings), ratings.task, name, tmp_path / "page.html")
        return (tmp_path / "page.html").read_text()

    return page


def test_the_page_leads_with_who_leans_and_has_each_pair_in_its_own_cell(page):
    ratings = ratings_of(noisy_answers(200, 4))
    text = page(ratings)
    assert re.search(r"<li>(rater \d) grades (\w+)", text).groups() == ("rater 0", "higher")
    matrix = text.partition('class="grid pairs"')[2].partition("</table>")[0]
    names = re.findall(r'scope="col" title="(.*?)"', matrix)
    cells = np.reshape(re.findall(r"<td.*?>(.*?)</td>", matrix)[1:], (4, 4))
    for pair in agreement_report(ratings).pairs:
        first, second = map(names.index, pair.raters)
        assert cells[first, second] == cells[second, first] == f"{pair.alpha_ordinal:.2f}"


@pytest.mark.parametrize("classes", [2, 3])
def test_names_stay_text_and_unordered_classes_get_a_favourite(page, classes):
    task = Task(name="any", classes=("a", "b", MARKUP)[-classes:])
    ratings = ratings_of(noisy_answers(200, 3, classes), task, name=MARKUP)
    text = page(replace(ratings, cases=tuple(MARKUP + case for case in ratings.cases)), MARKUP)
    assert f"<li>{escape(MARKUP)} 0 says {escape(MARKUP)} on" in text
    assert "<img data" not in text


def test_of_very_many_raters_the_busiest_are_shown_and_the_page_says_so(page):
    answers = noisy_answers(12, 70)
    answers[5:, :30] = -1
    text = page(ratings_of(answers))
    assert set(re.findall(r"rater (\d+)", text)) == {str(at) for at in range(30, 70)}
    assert "has all 70" in text


def test_without_named_raters_or_shared_cases_the_page_says_why_it_is_short(page):
    counted = page(replace(ratings_of(noisy_answers(30, 3)), named_raters=False))
    assert ("name no raters" in counted, "alpha, ordinal" in counted, "rater 0" in counted) == (
        True,
        True,
        False,
    )
    assert "no agreement to measure" in page(ratings_of(noisy_answers(30, 1)))


def test_among_many_raters_the_page_leads_with_no_lean_that_chance_explains(page):
    text = page(ratings_of(noisy_answers(100, 41)[:, 1:]))
    assert "<strong>" in text
    assert "than colleagues:" not in text
