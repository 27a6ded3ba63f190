from uuid import uuid4

from playwright.sync_api import expect
from tests.support.browser import MARKUP, assert_stays_text, axe, sign_in
from tests.support.sign_in import PASSWORD

from gradepanel_service.auth.accounts.service import create_account


def test_a_reader_mistypes_signs_in_to_the_page_they_asked_for_and_signs_out(site, visit):
    name = f"{MARKUP} {uuid4().hex[:8]}"
    create_account(site.database, name, "pathologist", PASSWORD)
    page = visit(site)
    page.watcher.allow(403)
    page.goto("/account")
    sign_in(page, name, "a slip of the hand")
    expect(page.get_by_role("alert")).to_contain_text("password is wrong")
    expect(page.get_by_label("Name")).to_have_value(name)
    expect(page.get_by_label("Password")).to_be_focused()
    axe(page)

    sign_in(page, name)
    expect(page.get_by_role("heading", name="Your account")).to_be_visible()
    assert_stays_text(page)
    assert page.evaluate("document.cookie") == ""
    axe(page)

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("status")).to_have_text("You have signed out.")
    page.go_back()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
