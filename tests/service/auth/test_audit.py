import csv
import json

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError
from tests.support.service import Caller

from gradepanel_service.auth.audit import service


def entries(admin, **params):
    return [json.loads(line) for line in admin("GET", "/v1/audit", params=params).text.splitlines()]


def test_the_log_says_who_submitted_saw_and_withdrew_but_names_no_patient(site, lis, admin, slide):
    analysis = lis.upload(slide, accession="Quimby-1", patient_key="Quimby").json()
    ada = Caller(site, "ada", "pathologist")
    ada("POST", f"/v1/reviews/{analysis['case_id']}/reveal")
    for path in ("", "", "/hl7"):
        ada("GET", f"/v1/analyses/{analysis['id']}{path}")
    ada.get("/v1/analyses", accession="Quimby-1")
    ada.act(analysis, "withdraw", reason="wrong_patient")
    assert [(entry["actor"], entry["action"]) for entry in entries(admin, subject=analysis["id"])] == [
        (lis.name, "analysis.submitted"),
        (lis.name, "analysis.viewed"),
        ("ada", "analysis.viewed"),
        ("ada", "report.viewed"),
        ("ada", "analysis.withdrawn"),
    ]
    log = entries(admin)
    assert ("analysis.listed", {"ids": [analysis["id"]]}) in [
        (each["action"], each["details"]) for each in log
    ]
    assert "Quimby" not in repr(log)


def test_an_export_goes_on_from_the_last_and_records_itself(site, admin, monkeypatch):
    *_, last = entries(admin)
    assert (last["actor"], last["action"]) == ("root", "audit.exported")
    for name in "abc":
        site.key(name, "ops")
    monkeypatch.setattr(service, "BATCH", 2)
    later = [
        json.loads(line) for line in site.invoke("audit", "export", "--after", last["number"]).splitlines()
    ]
    assert [entry["details"].get("name") for entry in later] == ["a", "b", "c", None]
    assert entries(admin, since=later[0]["time"])[:4] == later


def test_a_name_stays_text_in_a_spreadsheet(site):
    exporter = Caller(site, '=SUM(1,"2")', "admin")
    *_, last = csv.DictReader(exporter("GET", "/v1/audit?format=csv").text.splitlines())
    assert last["actor"] == '\'=SUM(1,"2")'


def test_the_database_itself_refuses_to_change_the_log(site):
    wholesale = {
        "sqlite": "INSERT OR REPLACE INTO audit_entries SELECT * FROM audit_entries",
        "postgresql": "TRUNCATE audit_entries",
    }[site.database.engine.name]
    for statement in ("UPDATE audit_entries SET actor = 'x'", "DELETE FROM audit_entries", wholesale):
        with pytest.raises(DBAPIError, match="append-only"), site.database.writing() as session:
            session.execute(text(statement))
