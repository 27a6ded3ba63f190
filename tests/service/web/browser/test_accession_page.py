import re
from uuid import uuid4

from playwright.sync_api import expect
from tests.support.browser import MARKUP, assert_stays_text, axe
from tests.support.reviews import (
    amend,
    meet,
    panel,
    pathologist,
    read,
    read_by_all,
    reveal,
    review_of,
    sign,
    submit_case,
)
from tests.support.service import Caller


def test_an_accession_is_signed_as_shown_and_not_after_a_colleagues_change(
    site, visit, lis, slide, other_slide
):
    fields = {"accession": f"{uuid4().hex[:8]} {MARKUP}", "expected_cases": 2}
    cleared = submit_case(lis, slide, specimen="A", site=MARKUP, barcode=MARKUP, **fields)
    reader, *colleagues = readers = panel(site)
    read(reader, cleared, cleared["grade"])
    page = visit(site, reader)
    page.watcher.allow(409)
    page.goto(f"/accessions/{cleared['accession_id']}")
    begin, dialog = page.get_by_role("button", name="Sign the accession"), page.locator("#signing")
    expect(page.locator("#standing")).to_contain_text("1 case of this accession is missing")
    expect(begin).to_be_disabled()
    page.wait_for_function("() => document.querySelector('.thumbnail img').naturalWidth > 0")
    assert_stays_text(page, times=3)
    axe(page)

    flagged = submit_case(lis, other_slide, flagged=True, specimen="B", **fields)
    read_by_all(readers, flagged, "GG1", "GG1", "GG2", "GG2", "GG3")
    meet(colleagues[0], flagged, "GG2")
    page.reload()
    begin.click()
    expect(dialog.locator("td strong")).to_have_text([cleared["grade"], "GG2"])
    expect(dialog.locator("tbody tr")).to_contain_text(["The same", "GG1 Differs"])
    dialog.get_by_label("Comment").fill(MARKUP)
    axe(page)

    read(colleagues[3], flagged, "GG4")
    meet(colleagues[0], flagged, "GG3")
    dialog.get_by_role("button", name="Sign", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("That signed nothing")
    expect(page.locator(".name:has(.changed:visible) a")).to_have_text(["B"])
    assert [review_of(reader, case)["signatures"] for case in (cleared, flagged)] == [[], []]

    begin.click()
    expect(dialog.locator("td strong")).to_have_text([cleared["grade"], "GG3"])
    dialog.get_by_role("button", name="Sign", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("The accession is signed.")
    expect(page.locator("#heading")).to_contain_text("2 of 2 cases signed")
    signed = [review_of(reader, case)["signatures"][0] for case in (cleared, flagged)]
    assert [(each["grade"], each["comment"]) for each in signed] == [
        (cleared["grade"], MARKUP),
        ("GG3", MARKUP),
    ]
    assert_stays_text(page, times=3)


def test_a_report_is_a_draft_until_signed_and_keeps_what_an_amendment_replaced(site, visit, lis, slide):
    names = dict.fromkeys(("accession_issuer", "specimen", "site", "patient_key", "barcode", "block"), MARKUP)
    case = submit_case(lis, slide, accession=uuid4().hex[:8], expected_cases=1, **names)
    reader, author = pathologist(site), Caller(site, MARKUP, "pathologist")
    read(reader, case, case["grade"], comment=MARKUP)
    page = visit(site, reader)
    page.emulate_media(media="print")
    addresses = (f"/cases/{case['case_id']}/report", f"/accessions/{case['accession_id']}/report")
    for address in addresses:
        page.goto(address)
        expect(page).to_have_title(re.compile("^Draft"))
        expect(page.locator(".standing")).to_contain_text("Draft")
        expect(page.locator(".watermark")).to_be_visible()
        expect(page.locator(".verdict")).to_have_text("Not signed")
        expect(page.get_by_role("button")).to_have_count(0)

    sign(reader, case, comment=MARKUP)
    page.goto(addresses[0])
    expect(page.locator(".standing")).to_have_text("Final")
    reveal(author, case)
    amended = "GG5" if case["grade"] != "GG5" else "GG4"
    amend(author, case, amended, reason=MARKUP, comment=MARKUP)
    for address in addresses:
        page.goto(address)
        expect(page.locator(".standing")).to_have_text("Amended")
        expect(page.locator(".watermark")).to_have_count(0)
        assert set(page.locator(".verdict").all_inner_texts()) == {amended}
        expect(page.locator("s")).to_have_text(case["grade"])
        expect(page.locator(".model-note")).to_contain_text(f"suggested {case['grade']}")
        for words in (reader.name, "not a certified medical device", "A demonstration model"):
            expect(page.get_by_role("article")).to_contain_text(words)
        assert_stays_text(page, times=11)
    page.emulate_media(media="screen")
    axe(page)
