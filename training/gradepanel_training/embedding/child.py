"""A process that reads slides for a parent, which outlives its crashes and ends its hangs.

It is not from `multiprocessing`, which would run a user's script a second time, or fork its CUDA state.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from gradepanel.errors import GradepanelError
from gradepanel_training.reporting import Progress, no_progress

TIMEOUT_S = 900.0
CRASHED = "The process that was reading it died. The file may be damaged, or memory ran out."


class _Heartbeat(NamedTuple):
    done: int
    total: int


class Crashed(Exception):
    pass


class Hung(Exception):
    pass


class Child:
    """A process that runs `module`, which must call `serve`."""

    def __init__(self, module: str) -> None:
        command = [sys.executable, "-P", "-m", module]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._replies: SimpleQueue[object] = SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def ask(self, request: object, timeout_s: float | None = None, progress: Progress = no_progress) -> Any:
        """Raises Hung after `timeout_s` without a heartbeat, and whatever error the child answers with."""
        assert self._process.stdin
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            while isinstance(reply := self._replies.get(timeout=timeout_s), _Heartbeat):
                progress(*reply)
        except BrokenPipeError:
            raise Crashed from None
        except Empty:
            raise Hung from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        assert self._process.stdin
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        # A process that is stuck on a dead network disk can't be ended, and must not hold the run up.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies:
            try:
                while True:
                    self._replies.put(pickle.load(replies))
            except Exception:  # The end of the stream, or half a reply.
                self._replies.put(Crashed())


def serve(start: Callable[[Any], tuple[object, Callable[[Any, Progress], object]]]) -> None:
    """Answer a parent until it ends. `start` turns the first request into a reply, and what answers the rest.

    An error that ends the work, such as a full disk that every later slide would meet, goes to the parent.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this process.
    # Replies get a descriptor of their own, out of reach of libraries that print.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(reply: object) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    with suppress(EOFError, BrokenPipeError):  # The parent has finished or died.
        try:
            reply, answer = start(pickle.load(sys.stdin.buffer))
            while True:
                send(reply)
                reply = answer(pickle.load(sys.stdin.buffer), lambda *counts: send(_Heartbeat(*counts)))
        except (GradepanelError, OSError) as error:
            send(error)
