"""Working the case page as a pathologist does."""

from playwright.sync_api import expect

ISUP = ("benign", "GG1", "GG2", "GG3", "GG4", "GG5")
SUBMIT_AND_NEXT, SUBMIT = "Control+Enter", "Control+Shift+Enter"
CHEAP = {"viewport": {"width": 900, "height": 600}, "reduced_motion": "reduce"}
"""Options for a page. Without a GPU, drawing a large viewer is most of a test's cost."""


def open_case(page, case):
    page.goto(f"/cases/{case['case_id']}")
    return at_case(page, case)


def at_case(page, case):
    """Waits until the page has the case's slide open."""
    page.wait_for_url(f"/cases/{case['case_id']}*")
    expect(page.locator("#viewer")).to_have_attribute("data-state", "open")
    return page


def choose(page, grade, comment=None):
    page.keyboard.press(str(ISUP.index(grade)))
    if comment is not None:
        page.keyboard.press("c")
        page.keyboard.insert_text(comment)


def other_than(grade):
    return ISUP[ISUP.index(grade) - 1]


def says(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)
