import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from tests.support.waiting import PATIENCE_S, eventually

from gradepanel.children.child import Child, ChildLost
from gradepanel.children.fork_server import ForkServer

MODULE = "tests.support.scripted_child"
PID = b"answer(b'%d' % os.getpid())"


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]), prepend=os.pathsep)


@pytest.fixture(params=["started", "forked"])
def child(request):
    # The thread that asked for it has ended by the time that the child is used.
    with closing(ForkServer(MODULE)) as forks:
        with ThreadPoolExecutor(1) as thread:
            start = (Child.start, MODULE) if request.param == "started" else (forks.fork, PATIENCE_S)
            child = thread.submit(*start).result()
        with closing(child):
            child.pid = int(child.ask(PID))
            yield child


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_progress_arrives_in_order_and_printing_disturbs_no_answer(child):
    seen = []
    script = b"for step in b'123': os.write(1, b'noise'); report(bytes([step]))\n"
    assert child.ask(script + b"answer(bytes(3_000_000))", watch=seen.append) == bytes(3_000_000)
    assert list(filter(None, seen)) == [b"1", b"2", b"3"]


def test_requests_under_way_at_once_each_get_their_own_answer(child):
    child.ask(b"shared['all'] = threading.Barrier(4); answer(b'')")
    scripts = [b"shared['all'].wait(); time.sleep(0.%d / 9); answer(b'%d')" % (4 - n, n) for n in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(child.ask, scripts, [PATIENCE_S] * 4)) == [b"0", b"1", b"2", b"3"]


@pytest.mark.parametrize(
    ("script", "limits", "code"),
    [
        (b"os.kill(os.getpid(), signal.SIGSEGV)", {}, "crashed"),
        (b"while True: report(); time.sleep(0.01)", {"timeout_s": 0.2}, "timed_out"),
        (b"report()", {"silence_s": 0.2}, "timed_out"),
        (b"parent.answers.write(b'half'); parent.answers.flush()", {"timeout_s": 0.2}, "timed_out"),
        (b"shared['kept'] = b'x' * 150_000_000", {"memory_mb": 100}, "out_of_memory"),
    ],
    ids=["crash", "endless progress", "silence", "half an answer", "memory"],
)
def test_a_child_that_dies_or_passes_a_limit_is_ended_with_its_code(child, script, limits, code):
    with pytest.raises(ChildLost) as lost:
        child.ask(script, **{"timeout_s": PATIENCE_S} | limits)
    assert (lost.value.code, child.has_ended) == (code, True)
    eventually(lambda: is_gone(child.pid))
    with pytest.raises(ChildLost, match="ended unexpectedly"):
        child.ask(PID)


def test_a_frozen_child_times_out_on_a_request_too_long_for_the_pipe(child):
    os.kill(child.pid, signal.SIGSTOP)
    with pytest.raises(ChildLost, match="took more than"):
        child.ask(b" " * 3_000_000, 0.2)


def test_a_watcher_that_raises_ends_the_child(child):
    with pytest.raises(ZeroDivisionError):
        child.ask(b"", watch=lambda _: 1 / 0)
    eventually(lambda: is_gone(child.pid))


def test_a_child_outlasts_signals_meant_for_its_parent_and_can_dump_no_core(child):
    for number in (signal.SIGINT, signal.SIGTERM):
        os.kill(child.pid, number)
    assert child.ask(b"answer(b'%d %d' % resource.getrlimit(resource.RLIMIT_CORE))") == b"0 0"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child with its parent")
@pytest.mark.parametrize("start", [f"Child.start({MODULE!r})", f"(forks := ForkServer({MODULE!r})).fork(90)"])
def test_a_hung_child_does_not_outlive_a_killed_parent_whose_script_runs_once(start, tmp_path):
    (script := tmp_path / "script.py").write_text(f"""
import os, signal
from gradepanel.children.child import Child
from gradepanel.children.fork_server import ForkServer
child = {start}
print(pid := int(child.ask({PID!r})), flush=True)
os.kill(pid, signal.SIGSTOP)
os.kill(os.getpid(), signal.SIGKILL)
""")
    (pid,) = subprocess.run(
        [sys.executable, script], stdout=subprocess.PIPE, timeout=PATIENCE_S
    ).stdout.split()
    eventually(lambda: is_gone(int(pid)))
