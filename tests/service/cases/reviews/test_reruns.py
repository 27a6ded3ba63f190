"""What a further analysis of a case can't clear."""

import pytest
from tests.support.reviews import review_of

pytestmark = pytest.mark.only("sqlite")


def test_a_flag_from_an_overtaken_analysis_outlasts_a_new_slide(lab, admin):
    lab.rerun(overtaken := lab.queued())
    lab.finish(overtaken, reason="high_entropy")
    grown = lab.cleared(case_id=overtaken["case_id"])
    assert review_of(admin, grown)["flagged"]


def test_a_flag_from_an_overtaken_analysis_outlasts_the_erasure_of_another_slide(lab, admin):
    lab.rerun(overtaken := lab.queued(case_id=lab.queued()["case_id"]))
    lab.finish(overtaken, reason="high_entropy")
    lab.erase(overtaken, 1)
    assert review_of(admin, lab.finish(lab.rerun(overtaken)))["flagged"]
