"""The process that reads slides, seen from its parent, which outlives its crashes and ends its hangs.

It is not from `multiprocessing`, which would run a user's script a second time, or fork its CUDA state.
"""

import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

HEARTBEAT = "heartbeat"


class Crashed(Exception):
    pass


class Hung(Exception):
    pass


class Child:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "gradepanel_training.embedding.jobs"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._replies: SimpleQueue[object] = SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def ask(self, request: object, timeout_s: float | None = None) -> Any:
        """Raises Hung after `timeout_s` without a heartbeat, and whatever error the child answers with."""
        assert self._process.stdin
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            while isinstance(reply := self._replies.get(timeout=timeout_s), str) and reply == HEARTBEAT:
                pass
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
