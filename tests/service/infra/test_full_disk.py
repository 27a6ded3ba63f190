"""On a small file system that really fills up."""

import os
import signal

import pytest
from tests.support.damage import files_holding
from tests.support.service import eventually, refusal, small_slide
from tests.support.volume import MB, fill, small_volume


@pytest.fixture
def volume(own):
    with small_volume(own) as home:
        own.serve()
        yield home


@pytest.mark.only("sqlite")
def test_a_full_disk_gives_503_fails_no_analysis_and_recovers(own, volume, slide, tmp_path):
    tus = {"Tus-Resumable": "1.0.0", "Upload-Length": "1000"}
    first = own.post(slide).json()
    fill(volume, leaving=9 * MB)
    for answer in (own.post(slide), own.client.post("/v1/uploads", headers=tus), own.client.get("/readyz")):
        assert (*refusal(answer), answer.headers["Retry-After"]) == (503, "disk_full", "60")
    assert own.metric("gradepanel_disk_bytes", kind="free") < 10 * MB
    rerun = own.client.post(f"/v1/analyses/{first['id']}/rerun", json={"model": "ldm"}).json()
    assert own.get(rerun)["status"] == "done", "the reserve is for work that needs no new slide"
    (volume / "filler").unlink()

    child = own.server.freeze_child()
    accepted = [own.running(small_slide(tmp_path / "new.tiff", seed=1)), own.post(slide, wait=0).json()]
    fill(volume)
    os.kill(child, signal.SIGCONT)
    own.server.wait_for_log("Waiting for room")
    assert refusal(own.post(slide)) == (503, "disk_full")
    (volume / "filler").unlink()
    assert [own.get(analysis)["status"] for analysis in accepted] == ["done", "done"]
    eventually(lambda: own.client.get("/readyz").is_success)
    assert own.post(slide).json()["status"] == "done"
    assert own.metric("gradepanel_failures_total") == 0


def test_a_full_disk_blocks_no_restart_backup_or_erasure(own, volume, slide, other_slide, tmp_path):
    erased, kept = own.post(slide, accession="Quill-1").json(), own.post(other_slide).json()
    own.server.stop()
    fill(volume)
    backup = own.run("backup", tmp_path / "backup")
    assert backup.returncode == 0, backup.stderr
    fill(volume)
    own.serve()
    fill(volume)
    assert own.client.delete(f"/v1/slides/{erased['slides'][0]['id']}").status_code == 204
    assert files_holding(volume, "Quill") == []
    assert len(list(volume.glob("slides/??/*"))) == 1

    (volume / "filler").unlink()
    assert own.get(kept) == kept
    eventually(lambda: (volume / "reserve").stat().st_size == 10 * MB)
