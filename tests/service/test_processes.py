"""Crashes, hangs, signals and restarts, with real processes."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text
from tests.support.bundles import write_tiny_bundle
from tests.support.forms import begin_upload, part, status_of
from tests.support.service import Site, eventually, is_alive, small_slide

from gradepanel.embedding.device import resolve_device
from gradepanel.files import sha256_of
from gradepanel_service.jobs.queue import MAX_RECOVERIES
from gradepanel_service.slides.store import SlideStore

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds child processes in /proc")


@pytest.fixture
def own(tmp_path):
    with Site(tmp_path) as site:
        write_tiny_bundle(site.models / "ldm")
        yield site


def assert_failed(analysis, code):
    assert analysis.items() >= {"status": "failed", "flagged": True, "verdict": None}.items()
    assert analysis["error"]["code"] == code


def use_up_recoveries(site):
    """Stands for the earlier deaths of this job's workers, each of which would take a restart."""
    with site.database.transaction() as session:
        session.execute(text(f"UPDATE workflow_status SET recovery_attempts = {MAX_RECOVERIES + 1}"))


def test_real_slides_posted_with_curl_get_the_command_lines_verdicts_and_keep_them(own, real_data):
    write_tiny_bundle(own.models / "second", seed=1)
    write_tiny_bundle(own.models / "panel", method="panel")
    slides = [real_data / "slides" / name for name in ("prostate-biopsy.tiff", "skin.svs")]
    server, analyses = own.serve(), []
    curl = ["curl", "-sS", "--noproxy", "*", "-H", f"Authorization: {own.client.headers['Authorization']}"]
    for model in ("ldm", "second", "panel"):
        printed = own.run("grade", *slides, "--model", own.models / model, "--json").stdout.splitlines()
        for slide, line in zip(slides, printed, strict=True):
            form = ["-H", "Prefer: wait=90", "-F", f"file=@{slide}", "-F", f"model={model}"]
            answer = subprocess.check_output([*curl, *form, str(own.client.base_url.join("/v1/analyses"))])
            analyses.append(json.loads(answer))
            assert analyses[-1]["verdict"] == json.loads(line)
            assert analyses[-1]["verdict"]["outcome"] == "graded"
    assert server.stop() == 0
    own.serve()
    assert [own.get(analysis) for analysis in analyses] == analyses
    assert own.metric("gradepanel_bags_total", source="embedded") == 2


def test_accepted_analyses_survive_kill_9_and_each_gets_one_verdict(own, slide):
    server = own.serve()
    hung = server.freeze_child()
    accepted = [own.running(slide), own.post(slide, wait=0).json()]
    assert [own.metric("gradepanel_queue_analyses", status=status) for status in ("queued", "running")] == [
        1,
        1,
    ]
    (own.home / "slides" / "incoming" / "cut").write_text("half an upload")
    in_flight = SlideStore(own.home).receive("another server's.svs")

    server.stop(signal.SIGKILL)
    eventually(lambda: not is_alive(hung))
    own.serve()
    assert [own.get(analysis)["status"] for analysis in accepted] == ["done", "done"]
    assert own.metric("gradepanel_analyses_total") == 2
    assert len(own.uploads_in_flight()) == 1
    in_flight.close()
    assert not own.uploads_in_flight()


def test_a_job_that_keeps_killing_its_worker_is_given_up(own, slide):
    server = own.serve()
    server.freeze_child()
    analysis = own.running(slide)
    use_up_recoveries(own)
    server.stop(signal.SIGKILL)
    own.serve()
    assert_failed(own.get(analysis), "interrupted")
    assert own.post(slide).json()["status"] == "done"


def test_ctrl_c_answers_waiting_clients_and_hands_the_job_back_uncounted(own, slide):
    server = own.serve()
    child = server.freeze_child()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(own.post, slide)
        eventually(lambda: own.metric("gradepanel_queue_analyses", status="running"))
        use_up_recoveries(own)
        upload = begin_upload(own, part("file", bytes(2_000_000), "a.svs"))
        eventually(own.uploads_in_flight)
        assert server.stop(signal.SIGINT) == 0
    assert status_of(upload) == 503
    assert not own.uploads_in_flight()
    assert waiting.result().status_code == 202
    assert not is_alive(child)
    assert "Traceback" not in server.log

    restarted = own.serve()
    assert own.get(waiting.result().json())["status"] == "done"
    assert "Taking over" not in restarted.log


def test_a_second_worker_leaves_a_live_job_alone_and_takes_a_dead_workers(own, slide, tmp_path):
    server = own.serve()
    server.freeze_child()
    stuck = own.running(slide)
    worker = own.start("worker")
    assert own.post(small_slide(tmp_path / "other.tiff", seed=1)).json()["status"] == "done"
    time.sleep(4)  # Longer than a worker may be silent.
    assert own.get(stuck, wait=0)["status"] == "running"
    assert own.client.get("/readyz").json()["workers"] == 2

    server.stop(signal.SIGKILL)
    worker.wait_for_log(f"Analysis {stuck['id']} is done")
    assert worker.stop() == 0


def test_a_crash_fails_only_the_analysis_that_was_running(own, slide, tmp_path):
    server = own.serve()
    child = server.freeze_child()
    lost = small_slide(tmp_path / "lost.tiff", seed=1)
    victim, next_in_line, without_file = (
        own.running(slide),
        *(own.post(s, wait=0).json() for s in (slide, lost)),
    )
    SlideStore(own.home).path(sha256_of(lost), ".tiff").unlink()
    os.kill(child, signal.SIGKILL)
    assert_failed(own.get(victim), "crashed")
    assert own.get(next_in_line)["status"] == "done"
    assert_failed(own.get(without_file), "slide_missing")
    assert own.metric("gradepanel_failures_total", code="crashed") == 1

    os.kill(idle := server.child(), signal.SIGKILL)
    eventually(lambda: not is_alive(idle))
    assert own.post(slide).json()["status"] == "done"


@pytest.mark.parametrize(
    ("limit", "code"),
    [({"grading_timeout_s": 5}, "timed_out"), ({"grading_memory_mb": 600}, "out_of_memory")],
)
def test_a_child_past_its_limit_is_replaced(tmp_path, slide, limit, code):
    # Python runs this in the child as it starts. On a signal, it takes memory and hangs.
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, time\nsignal.signal(signal.SIGUSR1, lambda *_: [b'x' * 600_000_000, time.sleep(600)])"
    )
    with Site(tmp_path, **limit) as site:
        site.environment["PYTHONPATH"] = str(tmp_path)
        write_tiny_bundle(site.models / "ldm")
        child = site.serve().child()
        os.kill(child, signal.SIGUSR1 if code == "out_of_memory" else signal.SIGSTOP)
        assert_failed(site.post(slide).json(), code)
        assert not is_alive(child)
        assert site.post(slide).json()["status"] == "done"


def test_a_port_in_use_is_a_one_line_error(site):
    result = site.run("serve", "--port", site.client.base_url.port)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "in use" in line


def test_cuda_without_a_card_is_a_one_line_error(own):
    if resolve_device("auto") == "cuda":
        pytest.skip("this machine has a usable card")
    result = own.run("serve", "--port", 0, "--device", "cuda")
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "CUDA can't be used" in line
