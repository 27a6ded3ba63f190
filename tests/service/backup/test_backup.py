import shutil
import subprocess

import pytest
from gradepanel_service.backup.contents import RECORDS, BackupError, write_contents
from sqlalchemy import text, update
from sqlalchemy.exc import DBAPIError
from tests.support.reviews import amend, meet, panel, post, read, review_of, sign
from tests.support.service import Site, invoke, small_slide

from gradepanel.files import sha256_of
from gradepanel_service.backup import records
from gradepanel_service.backup.backup import back_up
from gradepanel_service.backup.restore import restore_from
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.settings import Settings
from gradepanel_service.infra.tables.accounts import AuditEntry


def rows(database):
    with database.reading() as connection:
        return {
            table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for table in records.KEPT_TABLES
        }


def test_a_running_service_is_restored_on_the_other_database_and_finishes_its_work(
    site, lis, slide, tmp_path, database_kind, new_database
):
    url = new_database("sqlite" if database_kind == "postgresql" else "postgresql")
    key = {"Idempotency-Key": "before"}
    done = lis.upload(slide, headers=key, accession="Ü-1").json()
    first, *_ = readers = panel(site)
    post(first, done, "requests", colleagues=[readers[1].name])
    for reader, grade in zip(readers, ("GG1", "GG2", "GG3", "GG4", "GG5"), strict=True):
        read(reader, done, grade, comment="Größer")
    meet(first, done, "GG2")
    sign(first, done)
    review, done = amend(first, done, "GG3"), lis.read(done)
    with site.held_up(slide) as running:
        queued = lis.upload(small_slide(tmp_path / "new.tiff", seed=501), wait=0).json()
        events = lis.events()
        invoke(site.environment, "backup", tmp_path / "backup")
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=tmp_path / "backup", check=True)

    places = {"GRADEPANEL_HOME": str(tmp_path / "home"), "GRADEPANEL_MODELS": str(tmp_path / "models")}
    restored = invoke(places | {"GRADEPANEL_DATABASE_URL": url}, "restore", tmp_path / "backup")
    assert "queued again: 2." in restored.stdout
    with Site(tmp_path, database_url=url) as new, records.records_in(tmp_path / "backup") as saved:
        before, after = rows(saved), rows(new.database)
        assert all(after[name][: len(before[name])] == before[name] for name in before.keys() - {"analyses"})
        with pytest.raises(DBAPIError, match="append-only"), new.database.writing() as session:
            session.execute(update(AuditEntry).values(actor="x"))
        # What the shared site's endpoints are owed is for receivers that have closed.
        for line in new.invoke("webhooks", "list").splitlines():
            new.invoke("webhooks", "remove", line.split()[0])
        new.serve()
        assert new.get(running)["verdict"] == site.get(running)["verdict"]
        expected, lis.site = lis.read(queued)["verdict"], new
        assert lis.read(queued, wait=90)["verdict"] == expected
        assert lis.upload(slide, headers=key, accession="Ü-1").json() == done
        assert lis.events()[:-1] == events
        assert lis.upload(slide).json()["status"] == "done"
        first.site = new
        assert review_of(first, done) == review
        assert amend(first, done, "GG4")["signatures"][-1]["revision"] == 3


def test_the_records_are_of_one_moment(site):
    with site.database.reading() as snapshot:
        count = len(snapshot.execute(AuditEntry.__table__.select()).all())
        site.key("meanwhile", "ops")
        assert len(snapshot.execute(AuditEntry.__table__.select()).all()) == count


@pytest.mark.only("sqlite")
def test_a_later_backup_links_what_is_unchanged_leaves_out_the_erased_and_names_damage(site, lis, tmp_path):
    slides = [small_slide(tmp_path / f"{seed}.tiff", seed=seed) for seed in (502, 503, 504)]
    _, erased, _ = (lis.upload(slide).json() for slide in slides)
    kept, gone, rotten = (
        FileStore(site.home).path(sha256_of(s), ".tiff").relative_to(site.home) for s in slides
    )
    back_up(site.settings, first := tmp_path / "first")
    lis("DELETE", f"/v1/slides/{erased['slides'][0]['id']}")
    (site.home / rotten).write_text("rot")

    result = invoke(site.environment, "backup", second := tmp_path / "second", "--previous", first)
    assert (result.exit_code, str(rotten) in result.stderr, str(kept) in result.stderr) == (3, True, False)
    assert (second / kept).samefile(first / kept)
    assert not list(second.rglob(f"{gone.stem}*"))
    assert (first / rotten).read_bytes() == slides[2].read_bytes()
    with pytest.raises(BackupError, match="exists"):
        back_up(site.settings, first)


@pytest.mark.only("postgresql")
def test_a_damaged_backup_restores_no_record_and_a_restore_replaces_none(own, new_database, tmp_path):
    fresh = Settings(home=tmp_path / "h", models=tmp_path / "m", database_url=new_database("postgresql"))
    with pytest.raises(BackupError, match="is empty"):
        back_up(fresh, tmp_path / "nothing")
    back_up(own.settings, sound := tmp_path / "sound")
    listed = (sound / "SHA256SUMS").read_text()
    for name, content, words in (
        ("models/ldm/head.onnx", "rot", "head.onnx is missing or damaged"),
        ("gradepanel.db", "rot", "gradepanel.db is missing or damaged"),
        ("SHA256SUMS", listed.splitlines()[0], "cut short"),
        ("SHA256SUMS", listed.replace("models/", "models/../"), "damaged"),
        ("SHA256SUMS", listed.replace("models/", "/models/"), "damaged"),
        ("SHA256SUMS", listed.replace("models/", "locks/"), "SHA256SUMS is damaged"),
    ):
        damaged = shutil.copytree(sound, tmp_path / "damaged", dirs_exist_ok=True)
        (damaged / name).write_text(content)
        with pytest.raises(BackupError, match=words):
            restore_from(fresh, damaged)
    assert restore_from(fresh, sound) == 0
    with pytest.raises(BackupError, match="already has records"):
        restore_from(fresh, sound)


def test_a_newer_releases_backup_is_refused_as_such_whatever_else_it_holds(tmp_path):
    with records.records_in(backup := tmp_path / "backup") as saved, saved.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    write_contents(backup, {"novelties/a": "0" * 64, RECORDS: sha256_of(backup / RECORDS)})
    with pytest.raises(BackupError, match="backup is from a newer gradepanel"):
        restore_from(Settings(home=tmp_path / "h", models=tmp_path / "m", database_url=None), backup)
