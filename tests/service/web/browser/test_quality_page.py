import pytest
from playwright.sync_api import expect
from tests.support.browser import MARKUP, assert_stays_text, axe
from tests.support.quality import cast_shadow, simulate, store, write_model
from tests.support.service import Caller, Site

from gradepanel.triage.policy import Promise


@pytest.fixture
def new_site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def test_the_page_shows_the_apis_figures_and_a_blind_reader_none_of_them(new_site, visit):
    site, promise = new_site, Promise(max_error=0.01, max_missed=0.2, boundary="GG2")
    live = write_model(site.models / MARKUP, promise=promise)
    site.serve("--no-worker")
    admin, stranger = Caller(site, "root", "admin"), Caller(site, "stranger", "pathologist")
    readers = [Caller(site, name, "pathologist").name for name in (MARKUP, "b", "c", "d", "e")]

    page = visit(site, admin)
    page.goto("/quality")
    expect(page.get_by_text("No case is open.")).to_be_visible()
    expect(page.get_by_text("230 more")).to_be_visible()
    axe(page)

    store(site, simulate(300, readers), live, cast_shadow(site, live))
    page.reload()
    quality = admin.get("/v1/quality")
    (model,) = quality["models"]
    seen, bound = model["audit"]["cleared_error"]["observed"], page.locator(".bound").first
    for text in (f"{seen['count']} of {seen['of']} (", "Above the bound", "promises at most 1%"):
        expect(bound).to_contain_text(text)
    cells = [str(cases) for row in model["agreement"]["confusion"] for cases in row]
    expect(page.locator(".confusion tbody td")).to_have_text(cells)
    expect(page.locator(".shadow")).to_contain_text(f"{model['shadow']['shadow']['log_loss']:.3f}")
    expect(page.get_by_role("row", name=MARKUP)).to_contain_text(f"{quality['readers'][0]['kappa']:.2f}")
    assert_stays_text(page, times=2)
    axe(page)

    page = visit(site, stranger)
    page.goto("/quality")
    expect(page.get_by_text("No blind reads yet.")).to_be_visible()
    expect(page.get_by_text("only the cases that you have read or revealed")).to_be_visible()
    expect(page.locator(".confusion, .gauge")).to_have_count(0)
