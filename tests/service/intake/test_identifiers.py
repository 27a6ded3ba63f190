import pytest
from tests.support.reviews import accepted, pathologist, post
from tests.support.service import refusal, small_slide

from gradepanel_service.infra.text import normalise

PLAIN = "É26-104"
SPELLINGS = [
    "E\u030126-104",
    "É26\u200b\u2011104\u2800",
    "\ufeffÉ26-104\u00a0",
    "É\uff12\uff16-1\u00ad04\ufe0f",
]


@pytest.mark.only("postgresql")
def test_spellings_that_look_alike_are_one_accession_and_one_patient(lis, tmp_path):
    analyses = [
        accepted(
            lis.upload(
                small_slide(tmp_path / "a.tiff", seed=1600 + number),
                **dict.fromkeys(("accession", "accession_issuer", "patient_key", "barcode"), spelling),
            )
        )
        for number, spelling in enumerate([*SPELLINGS, PLAIN])
    ]
    assert len({each["accession_id"] for each in analyses}) == 1
    assert {each[name] for each in analyses for name in ("accession", "patient_key")} == {PLAIN}
    for spelling in SPELLINGS:
        assert len(lis.get("/v1/analyses", accession=spelling, barcode=spelling)["items"]) == 5
        assert len(lis.get("/v1/accessions", accession=spelling)["items"]) == 1


@pytest.mark.only("sqlite")
@pytest.mark.parametrize(
    "field", ["accession", "patient_key", "specimen", "site", "block", "barcode", "stain"]
)
def test_a_control_that_reorders_text_is_refused(lis, slide, field):
    answer = lis.upload(slide, **{field: "S26-\u202e4201"})
    assert refusal(answer) == (422, "invalid_request")
    assert f"{field}: Should not hold U+202E" in answer.text


@pytest.mark.only("sqlite")
def test_prose_keeps_its_joiners_but_no_such_control_and_a_key_must_be_visible(site, lis, slide):
    analysis, reader = accepted(lis.upload(slide, site="می\u200cرود")), pathologist(site)
    assert analysis["site"] == "می\u200cرود"
    assert refusal(post(reader, analysis, "reads", grade="GG1", comment="3+\u202e4"))[0] == 422
    assert refusal(lis.upload(slide, accession="\u200b\u2060")) == (422, "invalid_request")


def test_a_raised_digit_or_a_fraction_is_no_other_spelling_of_digits():
    assert [normalise(each) for each in ("S1²", "S1½")] == ["S1²", "S1½"]
