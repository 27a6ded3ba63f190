from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from sqlalchemy import CheckConstraint, inspect, select, text, update
from sqlalchemy.exc import IntegrityError

from gradepanel.bundles.bundle import load_bundle
from gradepanel.grading import Grader
from gradepanel.tasks.loading import load_task
from gradepanel_service.analyses import running
from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.database.base import Table
from gradepanel_service.database.migration import alembic_config, open_database
from gradepanel_service.database.schema import TABLES
from gradepanel_service.grading.messages import Failure, Graded
from gradepanel_service.jobs.queue import JobQueue
from gradepanel_service.settings import Settings, SetupError, load_settings


def test_migrations_match_the_models(site):
    assert {table.__tablename__ for table in TABLES} == set(Table.metadata.tables)
    with site.database.engine.begin() as connection:
        command.check(alembic_config(connection))
    # Alembic does not compare check constraints.
    for name, table in Table.metadata.tables.items():
        migrated = {check["name"] for check in inspect(site.database.engine).get_check_constraints(name)}
        assert migrated == {check.name for check in table.constraints if isinstance(check, CheckConstraint)}


def test_a_new_home_can_be_opened_by_several_at_once_and_uses_wal(tmp_path):
    settings = Settings(home=tmp_path / "a 100% new?home", database_url=None)
    with ThreadPoolExecutor() as pool:
        database, *_ = pool.map(open_database, [settings] * 3)
    JobQueue(database)
    with database.transaction() as session:
        assert session.scalar(text("PRAGMA journal_mode")) == "wal"
    assert (settings.home / "gradepanel.db").exists()


def test_a_database_from_a_newer_release_or_a_damaged_one_is_a_clear_error(tmp_path):
    with open_database(Settings(home=tmp_path, database_url=None)).transaction() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer"):
        open_database(Settings(home=tmp_path, database_url=None))
    (tmp_path / "other.db").write_text("not a database" * 100)
    with pytest.raises(SetupError, match="not a database"):
        open_database(Settings(home=tmp_path, database_url=f"sqlite:///{tmp_path}/other.db"))


def test_a_mistaken_setting_is_named(monkeypatch):
    monkeypatch.setenv("GRADEPANEL_MAX_UPLOAD_MB", "5GB")
    with pytest.raises(SetupError, match=r"^GRADEPANEL_MAX_UPLOAD_MB: "):
        load_settings()


def test_a_job_rolls_back_with_its_transaction(tmp_path):
    database = open_database(Settings(home=tmp_path, database_url=None))
    queue = JobQueue(database)
    with database.transaction() as session:
        queue.enqueue(session, "kept")
    with database.transaction() as session:
        queue.enqueue(session, "dropped")
        session.rollback()
    with database.transaction() as session:
        assert session.scalars(text("SELECT workflow_uuid FROM workflow_status")).all() == ["kept"]


def test_the_first_result_stands_and_is_counted_once(site, slide):
    analysis = site.post(slide).json()
    count = site.metric("gradepanel_analyses_total")
    other = Grader("cpu").grade(slide, load_bundle(site.models / "second"))
    for late in (
        Graded(verdict=other, task=load_task("isup"), device="cpu", bags=(), stage_seconds={}),
        Failure(code="crashed", message=""),
    ):
        running.finish(site.database, JobQueue(site.database), analysis["id"], late)
    assert site.get(analysis) == analysis
    assert site.metric("gradepanel_analyses_total") == count


def test_the_database_itself_refuses_to_clear_a_case_that_has_no_verdict(site, slide):
    number = select(Analysis.number).filter_by(id=site.post(slide).json()["id"]).scalar_subquery()
    change = (
        update(Analysis).where(Analysis.number == number).values(status="failed", verdict=None, flagged=False)
    )
    with pytest.raises(IntegrityError, match="only_a_verdict_clears"), site.database.transaction() as session:
        session.execute(change)
