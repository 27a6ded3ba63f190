"""Children that start at once, as forks of a process that has loaded their libraries and nothing else."""

import gc
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Lock

import psutil

from gradepanel.children.child import Child, ChildLost
from gradepanel.children.parent import Parent


class ForkServer:
    """The process that forks. It is started when first needed, and again if it has died."""

    def __init__(self, module: str) -> None:
        """The module's `main(parent, handover)` must call `serve_forks` with its two arguments."""
        self._module, self._forking = module, Lock()
        self._server: Child | None = None

    def fork(self, timeout_s: float) -> Child:
        """Return a new child, which ends when the server does. Raises ChildLost."""
        with self._forking, ExitStack() as on_failure:
            if self._server is None or self._server.has_ended:
                self._server = self._start()
            (their_requests, requests), (answers, their_answers) = os.pipe(), os.pipe()
            ours = [on_failure.enter_context(os.fdopen(*end)) for end in ((requests, "wb"), (answers, "rb"))]
            with suppress(ConnectionError):  # The request below then says how it died.
                socket.send_fds(self._handover, [b"."], [their_requests, their_answers])
            os.close(their_requests)
            os.close(their_answers)
            try:
                process = psutil.Process(int(self._server.ask(b"", timeout_s)))
            except psutil.NoSuchProcess:
                raise ChildLost("crashed", "ended as it started") from None
            on_failure.pop_all()
            return Child(process, ours[0], ours[1], ThreadPoolExecutor(1))

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._handover.close()

    def _start(self) -> Child:
        self.close()
        self._handover, theirs = socket.socketpair()
        # A process that forks should have no threads, and OpenBLAS starts some on being imported.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        with theirs:
            return Child.start(self._module, theirs.fileno(), pass_fds=[theirs.fileno()], env=environment)


def serve_forks(parent: Parent, handover: str) -> Parent:
    """Fork for each request. This returns only in the forks, each with its own line to the parent."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel reaps them.
    gc.freeze()
    with socket.socket(fileno=int(handover)) as pipes:
        while True:
            request, descriptors = parent.receive(), socket.recv_fds(pipes, 1, 2)[1]
            if (pid := os.fork()) == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                parent.close()
                return Parent(*descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
            request.answer(b"%d" % pid)
