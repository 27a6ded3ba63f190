import csv
from uuid import uuid4

from playwright.sync_api import expect
from standardwebhooks import Webhook
from tests.support.browser import MARKUP, assert_stays_text, axe
from tests.support.desk import CHEAP, SUBMIT, SUBMIT_AND_NEXT, at_case, choose, open_case, other_than, says
from tests.support.receiver import receiving
from tests.support.reviews import accepted, panel, read_by_all, submit_case
from tests.support.waiting import eventually


def test_a_slide_goes_from_upload_through_a_panel_to_the_lis_and_the_cohort(
    site, visit, lis, admin, slide, tmp_path
):
    accession, name = f"{uuid4().hex[:8]} {MARKUP}", f"reader-{uuid4().hex[:8]}"
    asked, *others = panel(site, 4)
    with receiving() as receiver:
        hook = accepted(admin("POST", "/v1/webhooks", json={"account": lis.name, "url": receiver.url}))
        case = submit_case(lis, slide, accession=accession, specimen="A", expected_cases=1)
        models, panels = case["grade"], other_than(case["grade"])

        # The model has cleared it, and its first reader does not agree.
        page = visit(site, name, **CHEAP)
        page.get_by_role("searchbox").fill(accession)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.get_by_role("link", name="A", exact=True).click()
        at_case(page, case)
        says(page, "#standing", "0 of 1 read")
        expect(page.locator("#model")).to_be_empty()
        choose(page, panels, MARKUP)
        page.keyboard.press(SUBMIT_AND_NEXT)
        says(page, "#standing", "Your read differs from the model's. The case goes to a panel of 5.")
        says(page, "#distribution .top", models)
        page.keyboard.press("a")
        page.get_by_label(asked.name).check()
        page.get_by_label("Note").fill("Is the lower focus pattern 4?")
        page.keyboard.press(SUBMIT_AND_NEXT)
        says(page, "#reads", f"{name} asked {asked.name}")
        says(page, "#reads", f"Yet to read: {asked.name}")

        # Four of five make a consensus, in which the model has no vote.
        read_by_all(others, case, panels, panels, models)
        colleague = open_case(visit(site, asked, **CHEAP), case)
        says(colleague, "#standing", f"{name} asks for your read")
        assert "lower focus" not in colleague.content()
        assert "onerror" not in colleague.locator(".side").inner_html()
        choose(colleague, panels)
        colleague.keyboard.press(SUBMIT_AND_NEXT)
        says(colleague, "#standing", "4 of 5 reads give this result")
        says(colleague, "#reads", "Is the lower focus pattern 4?")
        colleague.keyboard.press("s")
        says(colleague, "#sign", "Differs from the result")
        colleague.keyboard.insert_text(MARKUP)
        axe(colleague)
        colleague.keyboard.press(SUBMIT)
        says(colleague, "#results", "Consensus of the panel")

        page.reload()
        page.get_by_role("button", name="Amend…").click()
        page.get_by_label("The result should be").select_option(label=models)
        page.get_by_label("Reason").fill(f"Deeper levels. {MARKUP}")
        assert_stays_text(page, times=5)
        page.get_by_role("button", name="Sign the amendment").click()
        says(page, "#results", "Revision 1, no longer in force")
        assert_stays_text(page, times=5)
        axe(page)
        page.get_by_role("link", name="Printable report").click()
        says(page, "main", "Deeper levels.")
        assert_stays_text(page, times=2)

        eventually(lambda: len(receiver.requests) >= len(lis.events()))
        admin("DELETE", f"/v1/webhooks/{hook['id']}")

    events = [Webhook(hook["secret"]).verify(body, headers) for _, headers, body in receiver.requests]
    told = {event["type"]: event["data"] for event in events}
    signed, amended = told["analysis.signed"], told["analysis.amended"]
    assert told["analysis.flagged"]["case_id"] == case["case_id"]
    assert (signed["report_state"], signed["grade"], signed["accession"]) == ("final", panels, accession)
    assert (signed["signed"]["signed_by"], signed["signed"]["comment"]) == (asked.name, MARKUP)
    assert (amended["report_state"], amended["grade"]) == ("amended", models)
    assert (amended["signed"]["signed_by"], amended["signed"]["comment"]) == (name, MARKUP)

    site.invoke("export-cohort", "--task", "isup", "--out", cohort := tmp_path / "cohort")
    with (cohort / "ratings.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["case"] == case["case_id"]]
    readers = [name, asked.name, *(other.name for other in others)]
    assert {row["rater"]: row["grade"] for row in rows} == dict(
        zip(readers, [panels] * 4 + [models], strict=True)
    )
    assert (cohort / "features" / f"{rows[0]['slides']}.h5").is_file()
