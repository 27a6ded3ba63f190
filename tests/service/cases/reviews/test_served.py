import pytest
from tests.support.reviews import panel, read_by_all, review_of, sign


@pytest.mark.only("postgresql")
def test_a_slide_that_the_model_cant_grade_is_signed_by_the_tasks_panel(site, lis, scans):
    (scans / "torn.svs").write_text("not a slide, and no other test's")
    case, readers = lis.submit(scans / "torn.svs").json(), panel(site)
    assert case["verdict"]["outcome"] == "not_gradable"
    assert review_of(readers[0], case)["warnings"] == [case["verdict"]["reasons"][0]["message"]]
    assert read_by_all(readers[:4], case, "cannot_assess")["state"] == "reading"
    read_by_all(readers[4:], case, "benign")
    assert sign(readers[0], case)["result"] == {"grade": None, "outside": "cannot_assess"}
    assert lis.read(case)["report_state"] == "final"
