"""Damage to a stored file changes no verdict, shows nobody another slide, and is reported."""

import errno
import os
import shutil

import pytest
from tests.support.bundles import write_tiny_bundle
from tests.support.damage import zero_a_block
from tests.support.reviews import accepted
from tests.support.service import eventually, in_store, invoke, refusal, small_slide

from gradepanel.files import sha256_of
from gradepanel_service.infra import verified_files
from gradepanel_service.infra.damage import DamageList
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.monitoring.verification import verifier

only_sqlite = pytest.mark.only("sqlite")


def stored(site, slide):
    return FileStore(site.home).path(sha256_of(slide), slide.suffix)


def bag_of(site, slide):
    (bag,) = FileStore(site.home).bag_folder(sha256_of(slide)).glob("*.h5")
    return bag


def swap(path, other):
    """In place, with the same modification time."""
    before = path.stat()
    path.write_bytes(other.read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def mine(site, tmp_path, request):
    """A slide that no other test has, and that is sound again afterwards."""
    slide = small_slide(tmp_path / "mine.tiff", seed=1700)
    slide.write_bytes(slide.read_bytes() + request.node.name.encode())
    yield slide
    shutil.copyfile(slide, stored(site, slide))


@only_sqlite
def test_a_damaged_bag_is_embedded_again(site, lis, mine):
    first = accepted(lis.upload(mine))
    for at in range(0, bag_of(site, mine).stat().st_size, 4096):
        embedded = site.metric("gradepanel_bags_total", source="embedded")
        zero_a_block(bag_of(site, mine), at)
        assert accepted(lis.act(first, "rerun", model="ldm"))["verdict"] == first["verdict"]
    assert site.metric("gradepanel_bags_total", source="embedded") == embedded + 1


@only_sqlite
def test_a_changed_slide_is_not_graded_shown_or_drawn_until_it_is_sent_again(site, lis, mine, other_slide):
    first = accepted(lis.upload(mine, accession="A"))
    address = f"/v1/slides/{first['slides'][0]['id']}"
    tile = lis("GET", f"{address}/tiles/0/0_0.jpg").content
    swap(stored(site, mine), other_slide)
    assert refusal(lis("GET", f"{address}/tiles/0/0_0.jpg")) == (410, "slide_damaged"), "while it is open"
    for path in (
        f"{address}/pyramid",
        f"{address}/thumbnail.jpg",
        f"/v1/analyses/{first['id']}/evidence/slides/0",
    ):
        assert refusal(lis("GET", path)) == (410, "slide_damaged")
    bag_of(site, mine).unlink()
    rerun = accepted(lis.act(first, "rerun", model="lenient"))
    assert (rerun["status"], rerun["error"]["code"], rerun["flagged"]) == ("failed", "slide_damaged", True)
    assert site.metric("gradepanel_damaged_files", kind="slides") == 1

    assert refusal(lis.upload(mine, accession="A")) == (409, "duplicate_slide")
    assert accepted(lis.act(first, "rerun", model="ldm"))["verdict"] == first["verdict"]
    assert lis("GET", f"{address}/tiles/0/0_0.jpg").content == tile
    eventually(lambda: site.metric("gradepanel_damaged_files") == 0)


@only_sqlite
def test_a_slide_that_is_changed_and_then_mended_while_open_is_not_shown_as_it_was_changed(
    site, lis, mine, other_slide
):
    tile = f"/v1/slides/{accepted(lis.upload(mine))['slides'][0]['id']}/tiles/0/0_0.jpg"
    sound = lis("GET", tile).content
    accepted(lis.upload(mine))
    assert lis("GET", tile).content == sound, "a sound file may be replaced"
    swap(stored(site, mine), other_slide)
    assert refusal(lis("GET", tile)) == (410, "slide_damaged")
    accepted(lis.upload(mine))
    assert lis("GET", tile).content == sound

    swap(stored(site, mine), other_slide)
    accepted(lis.upload(mine))
    assert refusal(lis("GET", tile)) == (410, "slide_damaged"), "the decoder still has the changed file"
    assert lis("GET", tile).content == sound
    eventually(lambda: site.metric("gradepanel_damaged_files") == 0)


@only_sqlite
def test_a_changed_region_is_not_obeyed(site, lis, mine, tmp_path):
    polygon = '{"type": "Polygon", "coordinates": [[[0, 0], [%d, 0], [1599, 1098], [0, 1098], [0, 0]]]}'
    (region := tmp_path / "all.geojson").write_text(polygon % 1598)
    first = accepted(lis.upload(mine, region=region))
    stored(site, region).write_text(polygon % 10)
    bag_of(site, mine).unlink()
    assert accepted(lis.act(first, "rerun", model="ldm"))["error"]["code"] == "slide_damaged"
    shutil.copyfile(region, stored(site, region))
    eventually(lambda: site.metric("gradepanel_damaged_files") == 0)


@only_sqlite
def test_a_change_to_a_slide_under_a_root_after_its_submission_reaches_nothing(
    site, lis, mine, scans, other_slide
):
    first = accepted(lis.submit(original := shutil.copyfile(mine, scans / "a.tiff")))
    swap(original, other_slide)
    bag_of(site, mine).unlink()
    assert accepted(lis.act(first, "rerun", model="ldm"))["verdict"] == first["verdict"]


@only_sqlite
def test_damaged_pictures_are_drawn_again(site, lis, mine):
    first = accepted(lis.upload(mine))
    evidence = f"/v1/analyses/{first['id']}/evidence"
    paths = (
        f"/v1/slides/{first['slides'][0]['id']}/thumbnail.jpg",
        evidence,
        f"{evidence}/slides/0/heatmap.png",
    )
    before = [lis("GET", path).content for path in paths]
    folder = FileStore(site.home).case_folder(first["case_id"])
    for name in ("thumbnail.jpg", "summaries.json", "heatmap.png"):
        zero_a_block(next(folder.rglob(name)), size=20)
    assert [lis("GET", path).content for path in paths] == before


def test_the_command_names_each_damaged_file_and_repairs_it_from_a_backup(own, slide, other_slide, tmp_path):
    own.serve()
    verdicts = [own.post(each).json()["verdict"] for each in (slide, other_slide)]
    assert "are sound" in own.invoke("verify")
    own.invoke("backup", tmp_path / "backup")
    damaged = [stored(own, slide), bag_of(own, slide), own.models / "ldm/encoder/encoder.onnx"]
    for path in damaged:
        zero_a_block(path, size=64)
    stored(own, other_slide).unlink()

    result = invoke(own.environment, "verify")
    faults = {line.split()[1].rpartition("/")[2]: line.split()[0] for line in result.stdout.splitlines()[:4]}
    assert result.exit_code == 1
    assert faults == {path.name: "damaged" for path in damaged} | {stored(own, other_slide).name: "missing"}
    counts = [own.metric("gradepanel_damaged_files", kind=kind) for kind in ("slides", "bags", "models")]
    assert counts == [2, 1, 1]

    shutil.rmtree(own.models / "ldm")
    assert "are sound" in own.invoke("verify", "--repair-from", tmp_path / "backup")
    assert own.metric("gradepanel_damaged_files") == 0
    assert stored(own, other_slide).read_bytes() == other_slide.read_bytes()
    assert [own.post(each).json()["verdict"] for each in (slide, other_slide)] == verdicts


@only_sqlite
def test_a_repair_does_not_put_an_older_model_in_a_newer_ones_place(own, tmp_path):
    own.invoke("backup", tmp_path / "older")
    shutil.rmtree(folder := own.models / "ldm")
    write_tiny_bundle(folder, seed=7)
    own.invoke("backup", tmp_path / "newer")
    head = (folder / "head.onnx").read_bytes()
    zero_a_block(folder / "manifest.json", size=8)
    assert invoke(own.environment, "verify", "--repair-from", tmp_path / "older").exit_code == 1
    assert (folder / "head.onnx").read_bytes() == head
    assert "are sound" in own.invoke("verify", "--repair-from", tmp_path / "newer")


@only_sqlite
def test_a_worker_finds_damage_by_itself_when_the_check_is_due(own, slide):
    own.environment["GRADEPANEL_VERIFY_DAYS"] = "0.00001"
    own.serve()
    own.post(slide)
    zero_a_block(stored(own, slide))
    eventually(lambda: own.metric("gradepanel_damaged_files", kind="slides") == 1)
    own.server.wait_for_log(r"Verification: slides/\S+ is damaged")


@only_sqlite
def test_a_file_that_no_record_names_is_reported_and_kept(own, slide, monkeypatch):
    own.invoke("verify")
    stored(own, slide).parent.mkdir(parents=True)
    stray = shutil.copyfile(slide, stored(own, slide))
    assert "are sound" in own.invoke("verify"), "it may be a submission's that has yet to commit"
    monkeypatch.setattr(verifier, "BEING_ACCEPTED_S", -1)
    assert invoke(own.environment, "verify").stdout.startswith(f"stray     {stray.relative_to(own.home)}")
    assert stray.exists()


@only_sqlite
def test_a_damaged_database_is_reported_and_fails_a_backup(own, tmp_path):
    with own.database.outside_transaction() as connection:
        page = connection.exec_driver_sql(
            "SELECT rootpage FROM sqlite_master WHERE name = 'ix_audit_entries_time'"
        )
        at = 4096 * (page.scalar_one() - 1)
    own.database.close()
    zero_a_block(own.settings.sqlite_file, at)
    result = invoke(own.environment, "verify")
    assert (result.exit_code, result.stdout.split()[:2]) == (1, ["damaged", "database"])
    assert own.run("backup", tmp_path / "backup").returncode != 0


def test_a_read_error_that_passes_is_no_damage(slide, tmp_path, monkeypatch):
    errors = [OSError(errno.EIO, "Input/output error")]

    def failing_once(path):
        if errors:
            raise errors.pop()
        return sha256_of(path)

    monkeypatch.setattr(verified_files, "sha256_of", failing_once)
    with verified_files.verified(in_store(slide, tmp_path)):
        assert errors == DamageList(tmp_path).findings() == []
