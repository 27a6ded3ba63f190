"""The worker's side of the grading child: starting it, limiting it and replacing it."""

import mmap
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from threading import Lock
from time import monotonic

from gradepanel.errors import DeviceError
from gradepanel_service.grading.messages import (
    ANSWER,
    GREETING,
    Failure,
    FailureCode,
    Graded,
    Order,
    Progress,
)
from gradepanel_service.infra.settings import MEGABYTE, Settings, SetupError

START_TIMEOUT_S = 300
MAX_STARTS = 3
WATCH_S = 0.1
CHECK_IN_S = 0.5

UNSETTLING = ("internal_error", "out_of_memory", "device_unavailable")

CheckIn = Callable[[Progress | None], bool]
"""Gets any new progress, and says whether the result is still wanted."""


class Stopping(BaseException):
    """The worker is stopping. Not an `Exception`, or the queue would record it as the job's outcome."""


class _ChildLost(Exception):
    def __init__(self, code: FailureCode, message: str) -> None:
        self.failure = Failure(code=code, message=message)


class GradingProcess:
    """One long-lived child, which keeps its encoders loaded from slide to slide."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._device = settings.device
        self._closed = False
        self._busy = Lock()
        # Linux kills the child when the thread that started it ends, so that thread must be a lasting one.
        self._parent_thread = ThreadPoolExecutor(1, "grading-parent")
        self._start()

    def wait_until_ready(self) -> str:
        """The device in use."""
        try:
            self._await_greeting()
        except _ChildLost as lost:
            if lost.failure.code == "device_unavailable":
                raise DeviceError(lost.failure.message) from None
            raise SetupError(f"The grading process did not start. {lost.failure.message}") from None
        return self._device

    def grade(self, order: Order, check_in: CheckIn) -> Graded | Failure | None:
        """None if the result stopped being wanted. It raises if no child will start, whatever the slide."""
        with self._busy:
            if self._closed:
                raise Stopping
            if self._child.poll() is not None:
                # It died while idle, which is not this slide's doing.
                self._replace()
            self._await_new_child()
            try:
                with suppress(ConnectionError):  # The wait for the answer then says how it died.
                    self._connection.send_bytes(order.model_dump_json().encode())
                result = self._await_result(check_in)
            except _ChildLost as lost:
                self._replace()
                return lost.failure
            if result is None:
                # Asking it to stop would not reach a child that hangs in a decoder.
                self._replace()
            elif isinstance(result, Failure) and result.code in UNSETTLING:
                # Its state is unknown now, and a CUDA error lasts as long as the process.
                self._replace()
            return result

    def close(self) -> None:
        self._closed = True
        with self._busy:
            self._kill()
        self._parent_thread.shutdown()

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        self._greeted = False
        with theirs:
            arguments = [str(theirs.fileno()), self._device, self._settings.models]
            self._child = self._parent_thread.submit(
                subprocess.Popen[bytes],
                [sys.executable, "-P", "-m", "gradepanel_service.grading.child", *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # Ctrl-C reaches the worker alone, which hands its job back before it ends the child.
                start_new_session=True,
            ).result()

    def _kill(self) -> None:
        self._child.kill()
        # A process that is stuck on a dead mount can't be reaped, and must not hold up the queue.
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(5)
        self._connection.close()

    def _replace(self) -> None:
        self._kill()
        self._start()

    def _await_new_child(self) -> None:
        for _ in range(MAX_STARTS - 1):
            with suppress(_ChildLost):
                return self._await_greeting()
            self._replace()
        self.wait_until_ready()
        return None

    def _await_greeting(self) -> None:
        if not self._greeted:
            greeting = GREETING.validate_json(next(filter(None, self._messages(START_TIMEOUT_S))))
            if isinstance(greeting, Failure):
                raise _ChildLost(greeting.code, greeting.message)
            # From now on `auto` is settled, so a replacement can't move to the CPU unnoticed.
            self._device, self._greeted = greeting.device, True

    def _await_result(self, check_in: CheckIn) -> Graded | Failure | None:
        progress, due = None, monotonic() + CHECK_IN_S
        for message in self._messages(self._settings.grading_timeout_s):
            if message:
                if not isinstance(answer := ANSWER.validate_json(message), Progress):
                    return answer
                progress = answer
            if monotonic() >= due:
                if not check_in(progress):
                    break
                progress, due = None, monotonic() + CHECK_IN_S
        return None

    def _messages(self, timeout_s: float) -> Iterator[bytes | None]:
        """What the child says, and None for each moment of silence, while it keeps to its limits."""
        deadline, most_mb = monotonic() + timeout_s, self._settings.grading_memory_mb
        while True:
            yield self._receive() if self._connection.poll(WATCH_S) else None
            if self._closed:
                raise Stopping
            if monotonic() > deadline:
                raise _ChildLost("timed_out", f"Grading took more than the limit of {timeout_s:g} s.")
            if self._resident_bytes() > most_mb * MEGABYTE:
                raise _ChildLost("out_of_memory", f"Grading needed more than the limit of {most_mb:g} MB.")

    def _receive(self) -> bytes:
        try:
            return self._connection.recv_bytes()
        except (EOFError, OSError):
            self._kill()
            status = self._child.returncode or 0
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise _ChildLost("crashed", f"The grading process ended unexpectedly ({cause}).") from None

    def _resident_bytes(self) -> int:
        # A limit on address space would be simpler, but CUDA reserves far more of that than it uses.
        if sys.platform != "linux":
            return 0
        return int(Path(f"/proc/{self._child.pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
