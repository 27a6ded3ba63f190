"""On a small file system of the server's own, which really fills up."""

import errno
import os
import signal
import subprocess
from pathlib import Path

import pytest
from tests.support.service import eventually, refusal, small_slide

MB = 10**6


@pytest.fixture
def volume(own):
    """The home as the server sees it. The mount is in the server's own namespace, and ends with it."""
    (small := own.folder / "small").mkdir()
    mount = f"mount -t tmpfs -o size=48m tmpfs '{small}'"
    if subprocess.run(["sh", "-c", 'unshare -rm sh -c "$0"', mount], capture_output=True).returncode:
        pytest.skip("needs `unshare`, and leave to mount in a namespace")
    own.environment |= {"GRADEPANEL_HOME": str(small), "GRADEPANEL_DISK_RESERVE_MB": "10"}
    script = f"{mount} && cp -R '{own.home}/.' '{small}' && exec \"$@\""
    server = own.serve(through=["unshare", "-rm", "sh", "-c", script, "sh"])
    return Path(f"/proc/{server.popen.pid}/root{small}")


def fill(volume, leaving=0):
    status = os.statvfs(volume)
    with (volume / "filler").open("ab", buffering=0) as file:
        file.write(bytes(status.f_bavail * status.f_frsize - leaving))
        if not leaving:
            with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
                file.write(bytes(MB))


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
