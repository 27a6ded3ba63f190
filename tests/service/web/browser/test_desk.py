import os
import re
import signal
from uuid import uuid4

import pytest
from playwright.sync_api import expect
from tests.support.attention import write_attending_panel
from tests.support.browser import MARKUP, assert_stays_text, axe, enter
from tests.support.colleagues import graded_patch, placing_model
from tests.support.desk import CHEAP, SUBMIT, SUBMIT_AND_NEXT, at_case, choose, open_case, other_than, says
from tests.support.flaws import blurred_in, disc
from tests.support.foci import write_focus_finder
from tests.support.reviews import (
    accepted,
    panel,
    pathologist,
    post,
    read,
    read_by_all,
    review_of,
    sign,
    submit_case,
)
from tests.support.service import small_slide
from tests.support.slides import glass_picture, tissue_picture, write_slide
from tests.support.waiting import eventually

ALERT = "form:visible [role=alert]"
REFRESH = "import('/static/case/live.js').then((live) => live.refresh())"
PAINTED = """canvas => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).reduce((most, pixel) => Math.max(most, pixel >>> 24), 0);
}"""
"""The greatest opacity on a canvas."""
PICTURE = "canvas => canvas.toDataURL()"


@pytest.fixture
def reader(site):
    return pathologist(site)


@pytest.fixture
def page(site, visit, reader):
    return visit(site, reader, **CHEAP)


def own_reads(reader, case):
    reads = review_of(reader, case)["reads"]
    return [
        (each["grade"] or each["outside"], each["comment"], each["blind"]) for each in reads if each["own"]
    ]


def comes_to_say(page, text):
    """Lets time pass for a reader who is at the desk."""

    def probe():
        page.mouse.move(500, 400)
        page.clock.fast_forward("00:21")
        return text in page.locator("#standing").inner_text()

    eventually(probe)


def test_only_the_chord_commits_a_read_and_next_stops_at_a_case_that_is_ready(
    page, reader, lis, slide, other_slide
):
    flagged = submit_case(lis, other_slide, flagged=True, accession=MARKUP, specimen=MARKUP, block=MARKUP)
    cleared = submit_case(lis, slide, accession=MARKUP, specimen="B")
    open_case(page, flagged)
    assert_stays_text(page, times=5)
    axe(page)
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(page, ALERT, "Choose an answer first.")
    page.keyboard.press("?")
    says(page, "#keys:visible", "Submit and next")
    page.keyboard.press("4")
    page.keyboard.press("Escape")
    expect(page.locator("#read [aria-pressed=true]")).to_have_count(0)
    page.keyboard.press("d")
    page.keyboard.press(SUBMIT)
    says(page, ALERT, "Name the other diagnosis")

    page.locator("#read").get_by_role("button", name=flagged["grade"]).click()
    for slip in ("Enter", "Shift+Enter", "Space", "ArrowDown", "n", "s", "h", "Control+s", "c"):
        page.keyboard.press(slip)
    page.keyboard.type("3 glands,\nx40")
    assert review_of(reader, flagged)["reads_given"] == 0
    page.keyboard.press(SUBMIT_AND_NEXT)
    at_case(page, cleared)
    assert own_reads(reader, flagged) == [(flagged["grade"], "3 glands,\nx40", True)]
    says(page, "#news", f"Previous case, {MARKUP} · {MARKUP}: your read is saved.")
    expect(page.locator("#read-comment")).to_have_value("")

    choose(page, cleared["grade"], "Perineural invasion.")
    page.keyboard.press(SUBMIT_AND_NEXT)
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(page, "#news", "The case is ready to sign.")
    assert review_of(reader, cleared)["state"] == "ready"
    page.keyboard.press("s")
    expect(page.locator("#sign-comment")).to_have_value("Perineural invasion.")
    # On the shared site, other tests' cases are always waiting.
    page.route("**/v1/reviews/next*", lambda route: route.fulfill(json={"case_id": None}))
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(page, "#news", "The result is signed. No other case waits for your read.")
    assert review_of(reader, cleared)["signatures"][0]["comment"] == "Perineural invasion."


def test_next_goes_through_a_cleared_accession_and_stops_at_its_last_case(page, lis, slide, other_slide):
    accession = uuid4().hex
    first, last = (submit_case(lis, each, accession=accession) for each in (slide, other_slide))
    choose(open_case(page, first), first["grade"])
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(at_case(page, last), "#news", "waits for a signature")
    choose(page, last["grade"])
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(page, "#news", "The case is ready to sign.")
    page.get_by_role("link", name="the whole accession", exact=True).click()
    expect(page.get_by_role("button", name="Sign the accession")).to_be_enabled()


def test_every_slide_is_one_click_away_and_an_unseen_one_holds_up_the_read(
    page, reader, lis, slide, other_slide, tmp_path
):
    case = submit_case(lis, slide, accession="S1", specimen="A", block="A1")
    accepted(lis.upload(other_slide, "lenient", case_id=case["case_id"], block="A2"))
    glass = write_slide(tmp_path / "glass.tiff", glass_picture(1600, 1100))
    blank = accepted(lis.upload(glass, accession="S1", specimen="B", block="B1"))
    accepted(lis.upload(slide, case_id=blank["case_id"], block="B1", stain="p63"))
    open_case(page, case)
    choose(page, "GG2", "Half written")
    page.get_by_role("link", name="B1 · p63").click()
    at_case(page, blank)
    says(page, "#slide-caption", "Slide 2 of 2 · Block B1 · p63 · Shown only, not graded")
    says(page, "#warnings", blank["verdict"]["reasons"][0]["message"])
    page.keyboard.press(".")
    says(page, "#slide-caption", "Slide 1 of 2")
    page.keyboard.press("x")
    page.keyboard.press(SUBMIT)
    says(page, "#standing", "The model could not grade this case.")

    page.get_by_role("link", name="A: A1").click()
    at_case(page, case)
    page.keyboard.press(SUBMIT_AND_NEXT)
    expect(page.get_by_role("dialog", name="You have not seen every slide")).to_be_visible()
    page.keyboard.press("Enter")
    says(page, "#slide-caption", "Block A2")
    assert review_of(reader, case)["reads_given"] == 0
    at_case(page, case).keyboard.press(SUBMIT)
    says(page, "#news", "Your read is saved.")
    assert own_reads(reader, case) == [("GG2", "Half written", True)]


def test_after_the_blind_read_a_key_goes_to_the_focus_on_whichever_slide_it_lies(
    page, site, lis, slide, tmp_path
):
    pixels = tissue_picture(2400, 1400)
    pixels[430:860, 1290:1720] = pixels[430:860, 1290:1720] * (0.5, 0.4, 0.7)
    second = write_slide(tmp_path / "second.tiff", pixels)
    write_focus_finder(site.models / "finder", second, (1290, 430))
    case = lis.upload(second, "finder", case_id=lis.upload(slide, "finder").json()["case_id"]).json()
    (place,) = [reason["place"] for reason in case["verdict"]["reasons"] if reason["place"]]
    assert (place["slide"], place["x"], place["y"]) == (1, 1290, 430)
    assert "does not rule out worse" in lis("GET", f"/v1/analyses/{case['id']}/hl7").text

    overlay = open_case(page, case).locator(".viewer-overlay")
    assert "data-place" not in page.content()
    choose(page, "benign")
    page.keyboard.press(SUBMIT_AND_NEXT)
    page.get_by_role("button", name="Submit anyway").click()
    says(page, "body", "The model marked a place")
    says(page, ".answers", "May be worse")
    says(page, "#model", "at x = 1290, y = 430 px of slide 2")
    page.keyboard.press("f")
    expect(page.locator(f"#slide-{case['slides'][1]['id']}")).to_have_attribute("aria-current", "true")
    eventually(lambda: overlay.evaluate(PAINTED) == 255)
    framed = overlay.evaluate(PICTURE)
    page.get_by_role("button", name="Suspicion P", exact=True).click()
    expect(page.locator("#map-legend")).to_be_visible()
    eventually(lambda: overlay.evaluate(PICTURE) != framed)
    axe(page)


def test_a_blind_reader_is_taken_to_a_blurred_place_on_whichever_slide_it_lies(page, lis, slide, tmp_path):
    pixels = tissue_picture(2400, 1400)
    second = write_slide(tmp_path / "second.tiff", blurred_in(pixels, disc(pixels, (1500, 700), 300), 8))
    case = lis.upload(second, "lenient", case_id=lis.upload(slide, "lenient").json()["case_id"]).json()
    assert case["flagged"]
    overlay = open_case(page, case).locator(".viewer-overlay")
    says(page, "#warnings", "Slide 2: About")
    page.locator("#warnings").get_by_role("button", name="Show the place").click()
    expect(page.locator(f"#slide-{case['slides'][1]['id']}")).to_have_attribute("aria-current", "true")
    eventually(lambda: overlay.evaluate(PAINTED) == 255)
    axe(page)


def test_an_early_reveal_asks_first_and_then_shows_all_that_the_model_said(page, reader, lis, slide):
    case = submit_case(lis, slide, flagged=True)
    verdict = case["verdict"]
    open_case(page, case).get_by_role("button", name="Reveal…").click()
    page.keyboard.press(SUBMIT_AND_NEXT)
    page.keyboard.press("Enter")
    expect(page.locator("#reveal")).to_be_hidden()
    assert review_of(reader, case)["blind"]
    page.get_by_role("button", name="Reveal…").click()
    page.get_by_role("button", name="Reveal", exact=True).click()

    says(page, "#model", verdict["reasons"][0]["message"])
    says(page, "#standing", "Demonstration model, not for patients")
    shown = page.locator("#distribution .number, #model dd:first-of-type").all_inner_texts()
    shares = [*verdict["distribution"].values(), verdict["split_probability"]]
    assert [int(text.strip("<>%")) / 100 for text in shown] == pytest.approx(shares, abs=0.0101)
    says(page, "#opinions h2", "64 latent doctors Simulated")
    page.get_by_text("Each of them").click()
    expect(page.locator(".members strong")).to_have_text([each["grade"] for each in verdict["opinions"]])

    overlay = page.locator(".viewer-overlay")
    expect(page.locator("#tiles li")).to_have_count(8)
    expect(page.get_by_role("button", name="Attention spread")).to_be_hidden()
    page.keyboard.press("h")
    usual = eventually(lambda: overlay.evaluate(PAINTED))
    page.get_by_label("Layer opacity").fill("35")
    assert overlay.evaluate(PAINTED) == pytest.approx(usual / 2, abs=2)
    page.keyboard.press("h")
    assert overlay.evaluate(PAINTED) == 0
    power = page.locator(".viewer-power").inner_text()
    page.keyboard.press("t")
    expect(page.locator("#tiles [aria-current]")).to_have_text("1")
    expect(page.locator(".viewer-power")).not_to_have_text(power)
    assert overlay.evaluate(PAINTED) == 255
    axe(page)

    choose(page, "GG1")
    page.keyboard.press(SUBMIT)
    says(page, "#reads", "not blind")
    page.keyboard.press("e")
    page.keyboard.press("i")
    page.keyboard.press(SUBMIT)
    says(page, "#reads .past", "GG1")
    assert own_reads(reader, case) == [("GG1", "", False), ("indefinite", "", False)]


def test_the_desk_asks_for_the_evidence_of_the_open_slide_alone(page, reader, lis, slide, other_slide):
    first = submit_case(lis, slide)
    read(reader, case := accepted(lis.upload(other_slide, "lenient", case_id=first["case_id"])), "GG1")
    asked, address = [], re.compile(r"/evidence(/slides/\d+)?$")
    page.on("request", lambda request: asked.extend(address.findall(request.url)))
    page.watcher.allow(503)
    page.route("**/evidence/slides/1", lambda route: route.fulfill(status=503), times=1)
    top_tile = open_case(page, case).locator("#tiles img").first
    expect(top_tile).to_have_attribute("src", re.compile("/slides/0/"))
    assert asked == ["/slides/0"]
    page.locator("#tray [data-slide]").last.click()
    says(page, "#evidence-note", "No heatmap.")
    page.locator("#evidence-retry").click()
    expect(top_tile).to_have_attribute("src", re.compile("/slides/1/"))
    page.locator("#tray [data-slide]").first.click()
    expect(top_tile).to_have_attribute("src", re.compile("/slides/0/"))
    assert asked == ["/slides/0", "/slides/1", "/slides/1"]


def test_differences_take_the_heatmaps_place_for_a_panel_that_attends_apart(site, page, reader, lis, slide):
    write_attending_panel(folder := site.models / f"attending-{uuid4().hex[:8]}")
    try:
        read(reader, case := accepted(lis.upload(slide, folder.name)), "GG1")
        overlay = open_case(page, case).locator(".viewer-overlay")
        expect(page.locator("#layers")).to_be_visible()
        page.keyboard.press("h")
        eventually(lambda: overlay.evaluate(PAINTED))
        heatmap = overlay.evaluate(PICTURE)
        expect(page.locator(".legend:visible")).to_contain_text("Not a map of disease")

        with page.expect_response("**/disagreement-overlay.png"):
            page.keyboard.press("v")
        eventually(lambda: overlay.evaluate(PAINTED) and overlay.evaluate(PICTURE) != heatmap)
        expect(page.locator("#layers [aria-pressed=true]")).to_have_text("Attention spread V")
        expect(page.locator(".legend:visible")).to_contain_text("alike")

        page.keyboard.press("v")
        assert overlay.evaluate(PAINTED) == 0
        expect(page.locator(".legend:visible")).to_have_count(0)
    finally:
        site.remove_model(folder.name)


def test_the_worklist_leads_to_a_doubted_case_and_an_amendment_settles_it(page, reader, lis, slide):
    case = submit_case(lis, slide)
    read(reader, case, case["grade"])
    sign(reader, case)
    assert accepted(lis.act(case, "rerun", model="strict"))["flagged"]
    page.goto("/")
    page.get_by_role("link", name="See what is doubted").click()
    says(page, row := f"[data-case='{case['case_id']}']", "Signed, now doubted")
    page.locator(f"{row} .name a").click()
    says(at_case(page, case), "#doubts", "Since it was signed, the model strict has flagged it.")
    page.get_by_role("button", name="Amend…").click()
    says(page, "#amend-summary", "has flagged it")
    page.get_by_label("The result should be").select_option(case["grade"])
    page.get_by_label("Reason").fill("Seen again.")
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(page, "#results .past", "Revision 1, no longer in force")
    expect(page.locator("#doubts")).to_have_count(0)
    assert review_of(reader, case)["state"] == "signed"


def test_a_patch_shows_how_its_reader_would_likely_grade_it(site, page, reader, lis, tmp_path):
    with placing_model(site, model := f"placing-{uuid4().hex[:8]}"):
        for _ in range(16):
            read(reader, graded_patch(lis, model, tmp_path), "G5")
        open_case(page, case := graded_patch(lis, model, tmp_path))
        expect(page.locator("#personal")).to_be_hidden()
        page.keyboard.press("3")
        page.keyboard.press(SUBMIT)
        says(page, "#personal", "Predicted from 16 of your blind reads.")
        predicted = reader.get(f"/v1/reviews/{case['case_id']}/personal")
    expect(page.locator("#personal .top th")).to_have_text(predicted["grade"])
    expect(page.locator("#personal th")).to_have_text(["benign", "G3", "G4", "G5"])
    expect(page.locator("#evidence")).to_be_hidden()
    assert own_reads(reader, case) == [("G3", "", True)]


def test_a_colleagues_change_refuses_a_meeting_or_a_signature_and_the_text_stays(
    site, page, reader, lis, slide
):
    case = submit_case(lis, slide, flagged=True)
    *others, late = panel(site, 5)
    read_by_all([reader, *others], case, "GG1", "GG1", "GG2", "GG2", "GG3")
    page.watcher.allow(409)
    open_case(page, case).keyboard.press("m")
    page.get_by_label("The meeting decided").select_option(label="GG2")
    page.get_by_label("Present").fill(f"{reader.name}\n\n {MARKUP}\n")
    page.locator("#meeting-comment").fill("Agreed at the scope.")
    read(late, case, "GG5", comment=MARKUP)
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(page, ALERT, "has changed since you saw it")
    says(page, "#meeting-summary", MARKUP)
    axe(page)
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(page, "#results", "Agreed at the scope.")
    assert review_of(reader, case)["meetings"][0]["attendees"] == [reader.name, MARKUP]
    assert_stays_text(page, times=2)

    page.keyboard.press("s")
    page.locator("#sign-comment").fill(f"Long thought. {MARKUP}")
    sign(late, case)
    page.keyboard.press(SUBMIT)
    says(page, "#sign-summary", f"by {late.name}")
    page.keyboard.press("Escape")
    says(page, "#unsent:visible", f"Long thought. {MARKUP}")
    assert len(review_of(reader, case)["signatures"]) == 1


def test_a_comment_outlasts_a_lost_connection_a_reload_and_an_ended_session(
    site, page, reader, admin, lis, slide
):
    case = submit_case(lis, slide, flagged=True)
    # With the clock stopped, no renewal of the claim meets the ended session before the read does.
    page.clock.set_fixed_time("2030-01-01")
    says(open_case(page, case), "#standing", "Claimed by you")
    choose(page, case["grade"], "Typed once.")
    page.context.set_offline(True)
    page.keyboard.press(SUBMIT_AND_NEXT)
    says(page, ALERT, "Check the connection")
    page.context.set_offline(False)
    page.reload()
    says(at_case(page, case), "#standing", "Claimed by you")
    page.watcher.faults[:] = [fault for fault in page.watcher.faults if "DISCONNECTED" not in fault]
    page.watcher.allow(401)
    expect(page.locator("#read-comment")).to_have_value("Typed once.")

    # Someone who is not blind to the case signs in, in another tab.
    enter(page, admin)
    assert page.evaluate(REFRESH) is False
    says(page, "#trouble", "may be out of date")
    expect(page.locator("#model")).to_be_empty()

    page.context.clear_cookies()
    page.keyboard.press(SUBMIT)
    expect(page.get_by_role("dialog", name="Your session has ended")).to_be_visible()
    enter(page, reader)
    page.get_by_role("button", name="Continue").click()
    says(page, "#reads", "Typed once.")
    assert own_reads(reader, case) == [(case["grade"], "Typed once.", True)]
    assert page.evaluate("sessionStorage.length") == 0


def test_a_claim_is_renewed_only_while_its_reader_is_there_and_a_colleagues_is_shown(
    site, page, reader, lis, slide
):
    case, colleague = submit_case(lis, slide), pathologist(site)
    accepted(post(colleague, case, "claim"))
    page.clock.install()
    says(open_case(page, case), "#standing", f"{colleague.name} has this case open.")
    accepted(colleague("DELETE", f"/v1/reviews/{case['case_id']}/claim"))
    comes_to_say(page, "Claimed by you")

    # A renewal that is under way must end first, or it would hold back the next in any case.
    for _ in range(2):
        page.clock.fast_forward("03:00")
        assert page.evaluate(REFRESH)
    until = review_of(reader, case)["claim"]["until"]
    page.clock.fast_forward("03:00")
    assert page.evaluate(REFRESH)
    assert review_of(reader, case)["claim"]["until"] == until
    page.mouse.move(500, 400)
    eventually(lambda: review_of(reader, case)["claim"]["until"] > until)
    page.goto("/account")
    eventually(lambda: review_of(reader, case)["claim"] is None)


def test_an_open_page_follows_its_case_through_waiting_failing_and_erasure(
    site, page, reader, admin, tmp_path
):
    page.clock.install()
    page.watcher.allow(404)
    with site.held_up(small_slide(tmp_path / "own.tiff", seed=71)) as case:
        says(open_case(page, case), "#standing", "You can read now. Signing waits for it.")
        choose(page, "GG1", "Typed meanwhile.")
        os.kill(site.server.child(), signal.SIGKILL)
        comes_to_say(page, "The model failed on this case.")
    expect(page.locator("#read-comment")).to_be_focused()
    page.get_by_role("button", name="Run the model again").click()
    eventually(lambda: review_of(reader, case)["analysis"]["status"] == "done")
    assert admin("DELETE", f"/v1/slides/{case['slides'][0]['id']}").is_success
    comes_to_say(page, "Erased.")
    expect(page.locator("#viewer")).to_be_hidden()
    expect(page.locator("#read")).to_be_hidden()
    says(page, "#unsent:visible", "Typed meanwhile.")
    axe(page)


def test_an_admin_sees_all_but_a_withdrawn_slide_and_can_do_nothing(
    site, visit, admin, reader, lis, slide, other_slide
):
    case = submit_case(lis, slide, accession="S2")
    wrong = submit_case(lis, other_slide, accession="S2")
    accepted(lis.act(wrong, "withdraw", reason="wrong_patient"))
    read(reader, case, other_than(case["grade"]))
    page = open_case(visit(site, admin, **CHEAP), case)
    says(page, "#standing", "View only")
    says(page, "#reads", reader.name)
    says(page, "#distribution .top", case["grade"])
    expect(page.locator(".side button:visible, main form")).to_have_count(0)
    assert wrong["slides"][0]["id"] not in page.content()

    page.goto(f"/cases/{wrong['case_id']}")
    says(page, "#no-slide:visible", "The case was withdrawn.")
    assert not re.search(
        f"GG\\d|benign|/v1/slides/{wrong['slides'][0]['id']}", page.locator(".desk").inner_html()
    )
    page.watcher.allow(404)
    assert page.goto("/cases/none").status == 404
