"""The child's side: it takes requests from its parent, and never outlives it."""

import ctypes
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from gradepanel.children.protocol import Message, read_message, write_message

if sys.platform != "win32":
    import resource

PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Request:
    """One request of the parent's. Any thread may report on it and answer it."""

    body: bytes
    _number: int
    _send: Callable[[Message], None]

    def report_progress(self, body: bytes = b"") -> None:
        self._send(Message(self._number, True, body))

    def answer(self, body: bytes) -> None:
        self._send(Message(self._number, False, body))


class Parent:
    """The parent as its child sees it, through two descriptors. The child exits when the parent has gone."""

    def __init__(self, requests: int, answers: int) -> None:
        _tie_to_parent()
        self._requests, self._answers = os.fdopen(requests, "rb"), os.fdopen(answers, "wb")
        self._sending = Lock()

    def receive(self) -> Request:
        if (message := read_message(self._requests)) is None:
            os._exit(0)
        return Request(message.body, message.request, self._send)

    def close(self) -> None:
        self._requests.close()
        self._answers.close()

    def _send(self, message: Message) -> None:
        try:
            with self._sending:
                write_message(self._answers, message)
        except OSError:
            os._exit(0)


def limit_allocations(megabytes: float) -> None:
    """Make this process's allocations fail past a limit. CUDA reserves too much to be limited this way."""
    with suppress(ValueError):  # The operator's own limit is lower.
        resource.setrlimit(resource.RLIMIT_DATA, (int(megabytes * 1e6),) * 2)


def _tie_to_parent() -> None:
    # A service manager signals every process at once, and a child that died of it would fail its slide.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform != "win32":
        # A core dump would leave a patient's pixels where no erasure finds them.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        # Unlike a watching thread, this also ends an orphan that hangs in native code.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        # When the machine runs out of memory, the kernel should take this process and not its parent.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
