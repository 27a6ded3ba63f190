"""Browser tests run on SQLite alone: the pages call what the API's tests try on both databases."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.support.browser import PASSWORD, enter, launch, new_page, sign_in
from tests.support.service import Caller
from tests.support.waiting import PATIENCE_S

from gradepanel_service.auth.accounts.service import create_account


@pytest.fixture(scope="package")
def browser():
    # Playwright's event loop counts as running until it stops, which would break later tests' asyncio.run.
    with sync_playwright() as playwright:
        expect.set_options(timeout=1000 * PATIENCE_S / 2)
        yield (chromium := launch(playwright))
        chromium.close()


@pytest.fixture
def site(shared_sites):
    with (site := shared_sites("sqlite")).awake():
        yield site


@pytest.fixture
def visit(browser):
    """`visit(site, name, role)` makes an account, and gives a page signed in with it. No name: signed out.

    `visit(site, caller)` is quicker: the page is blank, and has a session of that `Caller`'s account.
    The test fails if the page logs an error or asks another host. `page.watcher.allow(409)` excuses a status.
    """
    pages = []

    def visit(site, name=None, role="pathologist", **context_options):
        pages.append(page := new_page(browser, site, **context_options))
        stack.callback(page.context.close)
        if isinstance(name, Caller):
            enter(page, name)
        elif name is not None:
            create_account(site.database, name, role, PASSWORD)
            sign_in(page, name)
        return page

    with ExitStack() as stack:
        yield visit
        assert [fault for page in pages for fault in page.watcher.faults] == []
