"""Keeping the grade from the LIS until the first read, and the audit sample from everyone."""

import re
from contextlib import ExitStack
from functools import cache
from uuid import uuid4

import pytest
from tests.service.lis.test_results import both, hl7_statuses, resources
from tests.support.bundles import write_tiny_bundle
from tests.support.local_site import LocalSite
from tests.support.reviews import accepted, pathologist, read, reveal
from tests.support.service import refusal
from tests.support.twins import CLEARS


@pytest.fixture(scope="module")
def withholding_sites(tmp_path_factory, new_database):
    with ExitStack() as stack:

        @cache
        def site_on(kind):
            settings = {"database_url": new_database(kind), "withhold_from_lis": True}
            site = stack.enter_context(LocalSite(tmp_path_factory.mktemp("withholding"), **settings))
            write_tiny_bundle(site.models / "prostate", policy=CLEARS)
            write_tiny_bundle(site.models / "oesophagus", task="barrett", seed=2, policy=CLEARS)
            return site

        yield site_on


@pytest.fixture
def site(withholding_sites, database_kind):
    return withholding_sites(database_kind)


def all_told(lis, analysis):
    paths = ("/v1/analyses", "/v1/accessions", "/v1/events", f"/v1/analyses/{analysis['id']}")
    return repr([lis.get(path) for path in paths])


def flagged_ids(caller, analysis):
    """By the filter, which has to agree with the field."""
    found = {
        flag: caller.get("/v1/analyses", case_id=analysis["case_id"], flagged=flag)["items"]
        for flag in (True, False)
    }
    assert all(each["flagged"] == flag for flag, items in found.items() for each in items)
    return [each["id"] for each in found[True]]


def test_the_lis_gets_no_grade_until_a_reader_commits_and_then_an_event(site, lis, admin, slide):
    analysis = accepted(lis.upload(slide, "prostate", accession="W1", expected_cases=1))
    grade, reader = admin.read(analysis)["grade"], pathologist(site)
    reveal(reader, analysis)
    bundle, message = both(lis, analysis)
    assert analysis.items() >= {"status": "done", "withheld": True, "flagged": False}.items()
    assert not re.search(r"GG\d|benign", all_told(lis, analysis))
    assert hl7_statuses(message) == ("P", {"P"})
    valued = [
        each["code"]["coding"][0]["code"]
        for each in resources(bundle, "Observation")
        if "dataAbsentReason" not in each
    ]
    assert valued == ["flag"]
    assert "withheld" in resources(bundle, "DiagnosticReport")[0]["conclusion"]
    assert refusal(lis("GET", f"/v1/analyses/{analysis['id']}/evidence")) == (409, "withheld")
    (accession,) = lis.get("/v1/accessions", status="open")["items"]
    assert [reason["code"] for reason in accession["open_reasons"]] == ["withheld"]

    read(reader, analysis, grade)
    read(pathologist(site), analysis, grade)
    released, completed = lis.events()[2:]
    assert (released["type"], released["data"]["grade"]) == ("analysis.released", grade)
    assert (completed["type"], completed["data"]["highest_grade"]) == ("accession.completed", grade)
    assert lis.read(analysis) == admin.read(analysis)


def test_where_the_flag_would_tell_the_grade_a_withheld_case_looks_flagged(site, lis, admin, slide):
    analysis = accepted(lis.upload(slide, "oesophagus", accession=(name := uuid4().hex), expected_cases=1))
    assert (flagged_ids(lis, analysis), flagged_ids(admin, analysis)) == ([analysis["id"]], [])
    first, second = pathologist(site), pathologist(site)
    read(first, analysis, "NDBE")
    assert [flagged_ids(caller, analysis) for caller in (lis, first, second)] == [[], [], [analysis["id"]]]
    for caller, status in ((lis, "complete"), (first, "complete"), (second, "open")):
        listed = {
            asked: caller.get("/v1/accessions", accession=name, status=asked)["items"]
            for asked in ("open", "complete")
        }
        assert [(asked, each["status"]) for asked in listed for each in listed[asked]] == [(status, status)]


@pytest.mark.only("sqlite")
def test_a_rerun_of_slides_that_were_read_is_told_and_an_added_slide_is_withheld_again(
    site, lis, slide, other_slide
):
    analysis = accepted(lis.upload(slide, "prostate", wait=0))
    read(pathologist(site), analysis, "GG1")
    rerun = accepted(lis.act(analysis, "rerun", wait=0, model="prostate"))
    site.work()
    assert all(lis.read(each)["grade"] for each in (analysis, rerun))
    assert "analysis.released" not in [event["type"] for event in lis.events()], "nothing was held back"
    assert accepted(lis.upload(other_slide, "prostate", case_id=analysis["case_id"]))["withheld"]


@pytest.mark.only("sqlite")
def test_a_slide_that_cant_be_graded_is_told_at_once(lis, tmp_path):
    (junk := tmp_path / "junk.svs").write_text("junk")
    assert accepted(lis.upload(junk, "prostate"))["verdict"]["reasons"][0]["code"] == "unreadable"


def test_the_audit_sample_is_flagged_for_all_but_drift_and_the_shadow_comparison(site, lis, admin, slide):
    write_tiny_bundle(site.models / "audited", policy=CLEARS)
    write_tiny_bundle(site.models / ".next", seed=1, policy=CLEARS)
    site.invoke(
        "models", "shadow", "audited", site.invoke("models", "add", "audited", site.models / ".next").strip()
    )
    with site.restarted_with(audit_share=1):
        analysis = accepted(lis.upload(slide, "audited", accession="W2", expected_cases=1))
    assert not admin.read(analysis)["verdict"]["flagged"]
    for caller in (lis, admin, pathologist(site)):
        assert flagged_ids(caller, analysis) == [analysis["id"]]
    assert lis.get("/v1/accessions")["items"][0]["open_reasons"][0]["code"] == "flagged"
    assert "Flagged: it needs a second opinion" in both(lis, analysis)[1]

    (shadow,) = admin.get("/v1/analyses", shadow=True, flagged=False, model="audited")["items"]
    assert not shadow["flagged"]
    compared = admin.get("/v1/models/audited")["shadow"]
    assert compared.items() >= {"compared": 1, "newly_cleared": 0}.items()
    assert site.metric("gradepanel_recent_cases", model="audited") == 1
    assert site.metric("gradepanel_recent", model="audited", figure="flagged") == 0
