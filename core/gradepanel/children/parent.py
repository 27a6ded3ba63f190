"""The child's side, and its entry point. A request gets any reports of progress, and then one answer."""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from struct import Struct
from threading import Lock
from typing import IO, NamedTuple

if sys.platform != "win32":
    import resource

PR_SET_PDEATHSIG = 1
_HEAD = Struct("!Q?I")


class Message(NamedTuple):
    number: int
    """Which request this is, or belongs to. Several may be under way."""
    is_progress: bool
    body: bytes


def write_message(stream: IO[bytes], message: Message) -> None:
    stream.write(_HEAD.pack(message.number, message.is_progress, len(message.body)) + message.body)
    stream.flush()


def read_message(stream: IO[bytes]) -> Message | None:
    """Return the next message, or None once the other process has gone, even in the middle of one."""
    with suppress(ConnectionError):
        if len(head := stream.read(_HEAD.size)) == _HEAD.size:
            number, is_progress, length = _HEAD.unpack(head)
            if len(body := stream.read(length)) == length:
                return Message(number, is_progress, body)
    return None


class Parent:
    """The parent as its child sees it, through two descriptors. The child exits when the parent has gone."""

    def __init__(self, requests: int, answers: int) -> None:
        _tie_to_parent()
        self.requests, self.answers = os.fdopen(requests, "rb"), os.fdopen(answers, "wb")
        self._sending = Lock()

    def receive(self) -> Message:
        return read_message(self.requests) or os._exit(0)

    def reply(self, request: Message, body: bytes = b"", *, is_progress: bool = False) -> None:
        """Answer a request, or report its progress, from any thread."""
        try:
            with self._sending:
                write_message(self.answers, Message(request.number, is_progress, body))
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


if __name__ == "__main__":
    # The messages get descriptors of their own, out of reach of libraries that print.
    parent = Parent(os.dup(0), os.dup(1))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    import_module(sys.argv[1]).main(parent, *sys.argv[2:])
