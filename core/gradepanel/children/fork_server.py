"""Children that start at once, as forks of a process that has loaded their libraries and nothing else."""

import gc
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Lock

import psutil

from gradepanel.children.child import Child, ChildLost
from gradepanel.children.parent import Parent


class ForkServer:
    """The process that forks. It is started when first needed, and again if it has died."""

    def __init__(self, module: str) -> None:
        """Name the module to run.

        The module's `main(parent, handover)` must call `serve_forks` with its two arguments.
        """
        self._module, self._forking = module, Lock()
        self._server: Child | None = None

    def fork(self, timeout_s: float) -> Child:
        """Return a new child, which ends when the server does. Raises ChildLost."""
        with self._forking:
            if self._server is None or self._server.has_ended:
                self._server = self._start()
            ours, theirs = socket.socketpair()
            # Our end stays open for as long as the files that are made from it.
            with ours, theirs, suppress(ConnectionError, psutil.NoSuchProcess):
                socket.send_fds(self._handover, [b"."], [theirs.fileno()])
                process = psutil.Process(int(self._server.ask(b"", timeout_s)))
                return Child(process, ours.makefile("wb"), ours.makefile("rb"), ThreadPoolExecutor(1))
        raise ChildLost("crashed", "ended unexpectedly")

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
    with socket.socket(fileno=int(handover)) as sockets:
        while True:
            request, (descriptor,) = parent.receive(), socket.recv_fds(sockets, 1, 1)[1]
            if (pid := os.fork()) == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                parent.requests.close()
                parent.answers.close()
                return Parent(descriptor, os.dup(descriptor))
            os.close(descriptor)
            parent.reply(request, b"%d" % pid)
