import pytest

from gradepanel_service.intake.submissions.stains import is_graded


@pytest.mark.parametrize(
    "stain",
    ["HE", "H and E", "Hematoxylin & Eosin", "Haematoxylin-Eosin", "H&E recut", "Deeper H+E, level 4"],
)
def test_what_is_plainly_h_and_e_is_graded(stain):
    assert is_graded(stain, ["H&E"])


@pytest.mark.parametrize("stain", ["p53", "HER2", "HE4", "HE-4", "Hematoxylin", "H&E + p53", "recut"])
def test_any_other_stain_is_graded_only_if_the_operator_lists_it(stain):
    assert not is_graded(stain, ["H&E"])
    assert is_graded(stain, ["H&E", stain.upper()])
