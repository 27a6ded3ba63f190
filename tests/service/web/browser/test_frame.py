"""What all pages share, and the checks that their tests rely on."""

from uuid import uuid4

import pytest
from playwright.sync_api import expect
from tests.support.browser import MARKUP, assert_stays_text, axe, enter
from tests.support.reviews import pathologist

ASK = """() => {
    window.asked = import("/static/api.js")
        .then(({ api }) => api("GET", "/v1/readers"))
        .then(() => "answered", (error) => error.code);
}"""


def test_signing_in_leads_to_the_worklist_and_going_back_after_signing_out_does_not(site, visit):
    page = visit(site, f"reader-{uuid4().hex[:8]}")
    expect(page.get_by_role("link", name="Worklist")).to_have_attribute("aria-current", "page")
    expect(page.get_by_role("banner")).to_contain_text("Not a certified medical device")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You have signed out.")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_a_request_outlives_its_session_but_never_passes_to_another_account(site, visit):
    page = visit(site, reader := pathologist(site))
    page.watcher.allow(401)
    page.goto("/?show=asked")
    dialog = page.get_by_role("dialog", name="Your session has ended")
    page.context.clear_cookies()
    page.evaluate(ASK)
    expect(dialog).to_be_visible()
    enter(page, pathologist(site))
    dialog.get_by_role("button", name="Continue").click()
    expect(dialog.get_by_text("not signed in with that account")).to_be_visible()
    dialog.get_by_role("button", name="Cancel").click()
    assert page.evaluate("asked") == "signed_out"

    page.context.clear_cookies()
    page.evaluate(ASK)
    expect(dialog).to_be_visible()
    enter(page, reader)
    dialog.get_by_role("button", name="Continue").click()
    assert page.evaluate("asked") == "answered"


def test_the_checks_of_pages_notice_faults(site, visit):
    page = visit(site)
    page.goto("/sign-in")
    page.evaluate("markup => document.querySelector('h1').innerHTML = markup", MARKUP.replace("src=x", ""))
    with pytest.raises(AssertionError, match="image-alt"):
        axe(page)
    with pytest.raises(AssertionError):
        assert_stays_text(page, times=0)
    with page.expect_console_message(lambda message: message.text == "on purpose"):
        page.evaluate("console.error('on purpose')")
    assert "on purpose" in page.watcher.faults[-1]
    page.close()
    page.watcher.faults.clear()
