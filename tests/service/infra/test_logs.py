import json
import logging
from uuid import uuid4

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError
from tests.support.service import eventually

from gradepanel_service.auth.keys.schemas import KeyRequest
from gradepanel_service.infra.logs import JSON_LINES


def line_of(logger, message="", error=None):
    failure = error and (type(error), error, error.__traceback__)
    return JSON_LINES.format(logging.LogRecord(logger, logging.ERROR, "a.py", 7, message, (), failure))


@pytest.mark.only("sqlite")
def test_a_requests_id_leads_to_its_analysis_and_on_to_the_worker(site, slide):
    answer = site.post(slide)

    def having(**fields):
        return [entry for entry in site.server.entries if fields.items() <= entry.items()]

    request_id, analysis_id = answer.headers["X-Request-ID"], answer.json()["id"]
    assert having(request_id=request_id, analysis_id=analysis_id)
    eventually(lambda: having(request_id=request_id, method="POST", route="/v1/analyses", status=200))
    (done,) = eventually(lambda: having(analysis_id=analysis_id, message=f"Analysis {analysis_id} is done"))
    assert done.keys() >= {"time", "level", "worker_id"}
    assert "request_id" not in done


@pytest.mark.only("sqlite")
def test_a_callers_request_id_is_kept_only_if_it_is_a_uuid(site):
    for given, kept in ((str(uuid4()), True), (uuid4().hex, True), ("S24-Quigley", False)):
        answer = site.client.get("/nowhere", headers={"X-Request-ID": given})
        eventually(lambda answer=answer: answer.headers["X-Request-ID"] in site.server.log)
        assert (given in site.server.log) == kept


@pytest.mark.only("postgresql")
def test_a_request_that_fails_gets_a_500_whose_id_finds_the_cause_but_not_the_row(site, slide):
    with site.database.engine.begin() as connection:
        connection.execute(text("ALTER TABLE cases ADD CONSTRAINT fault CHECK (specimen <> 'Quibble')"))
    try:
        answer = site.post(slide, specimen="Quibble")
    finally:
        with site.database.engine.begin() as connection:
            connection.execute(text("ALTER TABLE cases DROP CONSTRAINT fault"))
    assert (answer.status_code, answer.json()["code"]) == (500, "internal_error")
    own = [
        entry for entry in site.server.entries if entry.get("request_id") == answer.headers["X-Request-ID"]
    ]
    assert own[0]["errors"][0]["type"] == IntegrityError.__name__
    assert '"fault"' in own[0]["errors"][0]["message"]
    assert "Quibble" not in site.server.log


@pytest.mark.parametrize(
    "fail",
    [lambda: KeyRequest(name="a", role="Quigley"), lambda: {}["Quigley"], lambda: open("/Quigley/a.svs")],  # noqa: PTH123, SIM115
)
def test_an_error_is_logged_by_its_type_and_place_without_its_values(fail):
    with pytest.raises((ValueError, KeyError, OSError)) as caught:
        fail()
    line = line_of("gradepanel_service.x", error=caught.value)
    assert "Quigley" not in line
    (error,) = json.loads(line)["errors"]
    assert (error["type"], "test_logs.py" in error["frames"][0]) == (caught.typename, True)


def test_what_a_slide_reader_says_is_not_quoted():
    assert json.loads(line_of("pydicom", "Invalid value: 'Quigley^Jane'"))["message"] == "From a.py:7"
