"""A change locks its own case and accession, and nothing else."""

import json
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from uuid import uuid4

import pytest
from tests.support.reviews import read, review_of
from tests.support.waiting import PATIENCE_S, at_once

from gradepanel_service.auth.audit_log import write_audit
from gradepanel_service.cases.reviews.queries import locked_case

on_postgresql = pytest.mark.only("postgresql")


@on_postgresql
def test_a_locked_case_holds_up_its_own_accession_and_no_other_work(lab, readers):
    held, sibling = (lab.cleared(accession="S1") for _ in range(2))
    with ThreadPoolExecutor() as pool, locked_case(lab.database, held["case_id"]) as (session, _):
        write_audit(session, "test", "held", "x")
        session.flush()
        blocked = [pool.submit(read, readers[0], sibling, "GG1"), pool.submit(lab.queued, accession="S1")]
        assert read(readers[1], lab.cleared(accession="S2"), "GG1")["state"] == "ready"
        assert review_of(readers[2], held)["state"] == "reading"
        assert lab.lis.read(held)["status"] == "done"
        assert not wait(blocked, 0.2).done
    assert [each.exception() for each in blocked] == [None, None]


def test_polling_and_scraping_wait_for_no_writer(lab):
    case = lab.cleared()
    seen = lab.lis.read(case)
    with ThreadPoolExecutor() as pool, locked_case(lab.database, case["case_id"]):
        assert pool.submit(lab.lis.read, case).result(PATIENCE_S / 4) == seen
        assert pool.submit(lab.metric, "gradepanel_database_up").result(PATIENCE_S / 4) == 1


def test_cases_that_arrive_and_finish_together_make_one_accession_and_complete_it_once(lab):
    cases = at_once(*[partial(lab.queued, accession="S1", expected_cases=6)] * 6)
    assert len({case["accession_id"] for case in cases}) == 1
    at_once(*(partial(lab.finish, case) for case in cases))
    assert [event["type"] for event in lab.lis.events()][11:] == ["analysis.done", "accession.completed"]


def test_one_slide_sent_for_two_patients_at_once_is_accepted_for_one(lab):
    for _ in range(3):
        files = {"file": ("a.tiff", uuid4().bytes)}
        forms = ({"model": "isup", "patient_key": key} for key in "pq")
        answers = at_once(
            *(partial(lab.lis, "POST", "/v1/analyses", data=form, files=files) for form in forms)
        )
        assert sorted(answer.status_code for answer in answers) == [202, 409]


@on_postgresql
def test_an_export_of_the_audit_log_passes_no_entry_that_has_yet_to_commit(lab, admin):
    with ThreadPoolExecutor() as pool, lab.database.writing() as slow:
        write_audit(slow, "test", "slow", subject := uuid4().hex)
        slow.flush()
        export = pool.submit(admin, "GET", "/v1/audit", params={"subject": subject})
        assert not wait([export], 0.3).done
    assert json.loads(export.result().text)["action"] == "slow"
