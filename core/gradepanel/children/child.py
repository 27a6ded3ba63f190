"""The parent's side: starting a child, and ending it when it passes a limit."""

import signal
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from math import inf
from queue import Empty, SimpleQueue
from subprocess import PIPE
from threading import Thread
from time import monotonic
from typing import IO, Any, Literal, Self

import psutil

from gradepanel.children.parent import Message, read_message, write_message

WATCH_S = 0.1
REAPING_S = 5
"""A process that is stuck on a dead mount can't be reaped, and must hold nothing up."""


class ChildLost(Exception):
    """A child gave no answer, and has been ended. Its text follows a subject, as in `Grading {lost}.`"""

    def __init__(self, code: Literal["crashed", "timed_out", "out_of_memory"], text: str) -> None:
        super().__init__(text)
        self.code = code


class Child:
    """A child process. Several threads may ask it at once, and any may end it."""

    def __init__(
        self, process: psutil.Process, requests: IO[bytes], answers: IO[bytes], writer: ThreadPoolExecutor
    ) -> None:
        """Take charge of a started child.

        `writer` has one thread, which waits in place of the caller when the child does not read.
        """
        self._process, self._requests, self._writer = process, requests, writer
        self._numbers, self._cut_off = count(), False
        self._inboxes: dict[int, SimpleQueue[Message | None]] = {}
        Thread(target=self._listen, args=(answers,), daemon=True).start()

    @classmethod
    def start(cls, module: str, *arguments: object, **popen_options: Any) -> Self:
        """Run the module's `main(parent, *arguments)` in a new Python. The arguments arrive as text."""
        command = [sys.executable, "-P", "-m", "gradepanel.children.parent", module, *map(str, arguments)]
        # Linux kills the child when the thread that started it ends, so that thread must be a lasting one.
        writer = ThreadPoolExecutor(1)
        # In a session of its own, the child is out of reach of Ctrl-C, and the parent decides when it ends.
        process = writer.submit(
            psutil.Popen, command, stdin=PIPE, stdout=PIPE, start_new_session=True, **popen_options
        ).result()
        return cls(process, process.stdin, process.stdout, writer)

    @property
    def has_ended(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return self._cut_off or self._process.status() == psutil.STATUS_ZOMBIE
        return True

    def ask(
        self,
        request: bytes,
        timeout_s: float = inf,
        *,
        silence_s: float = inf,
        memory_mb: float = inf,
        watch: Callable[[bytes | None], None] = lambda _: None,
    ) -> bytes:
        """Send a request and return its answer. Raise ChildLost if the child dies or passes a limit.

        `silence_s` is the longest time without progress. `watch` gets each report of progress, and None for
        each moment without one. It cancels the request by raising, which ends the child too: asking a child
        to stop would not reach one that hangs in a decoder.
        """
        number, began = next(self._numbers), monotonic()
        inbox = self._inboxes[number] = SimpleQueue()
        heard = began
        try:
            with suppress(RuntimeError):  # It has been killed, which the loop reports.
                self._writer.submit(write_message, self._requests, Message(number, False, request))
            while True:
                message = None
                with suppress(Empty):
                    message, heard = inbox.get(timeout=WATCH_S), monotonic()
                if message and not message.is_progress:
                    return message.body
                watch(message.body if message else None)
                if monotonic() - began > timeout_s:
                    raise ChildLost("timed_out", f"took more than the limit of {timeout_s:g} s")
                if monotonic() - heard > silence_s:
                    raise ChildLost("timed_out", f"made no progress for {silence_s:g} s")
                if self._cut_off and inbox.empty():
                    status = self.close() or 0
                    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
                    raise ChildLost("crashed", "ended unexpectedly" + (f" ({cause})" if status else ""))
                with suppress(psutil.NoSuchProcess):
                    if self._process.memory_info().rss > memory_mb * 1e6:
                        raise ChildLost("out_of_memory", f"needed more than the limit of {memory_mb:g} MB")
        except BaseException:
            self.kill()
            raise
        finally:
            del self._inboxes[number]

    def kill(self) -> None:
        """End the child without waiting for it."""
        with suppress(psutil.NoSuchProcess):  # psutil also knows when the id has become another's.
            self._process.kill()
        self._cut_off = True
        with suppress(RuntimeError):  # It was killed before.
            self._writer.submit(self._requests.close)
        self._writer.shutdown(wait=False)

    def close(self) -> int | None:
        """End the child and wait for it. Returns its exit status, if that can be known."""
        self.kill()
        with suppress(psutil.TimeoutExpired):
            return self._process.wait(REAPING_S)
        return None

    def _listen(self, answers: IO[bytes]) -> None:
        try:
            with answers:
                while message := read_message(answers):
                    if inbox := self._inboxes.get(message.number):
                        inbox.put(message)
        finally:
            self._cut_off = True
            for inbox in self._inboxes.copy().values():
                inbox.put(None)
