"""The server's side of one slide's process. A decoder may crash or hang, so the server never runs one."""

import asyncio
import logging
import os
import signal
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gradepanel_service.imaging.viewer.messages import HEAD, LANES, Opening, Order, Outcome
from gradepanel_service.infra.problems import Problem, ProblemDocument

MAX_OPENING_S = 300
"""A zip is unpacked first."""
MAX_ANSWER_S = 60

Lane = tuple[asyncio.StreamReader, asyncio.StreamWriter]

log = logging.getLogger(__name__)


class Answer(NamedTuple):
    body: bytes
    damaged: bool


class Forker:
    """The viewing child. It is started when first needed, and again if it has died."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def fork(self) -> list[socket.socket]:
        """The lanes to a new process."""
        if self._child is None or self._child.poll() is not None:
            self._control, stdin = socket.socketpair()
            self._control.setblocking(False)
            with stdin:
                command = sys.executable, "-P", "-m", "gradepanel_service.imaging.viewer.child"
                # A process that forks should have no threads, and OpenBLAS starts some on being imported.
                environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
                self._child = subprocess.Popen(
                    command, stdin=stdin.fileno(), env=environment, start_new_session=True
                )
        ours, theirs = zip(*(socket.socketpair() for _ in range(LANES)), strict=True)
        # The lanes then end at once, as those of a process that has crashed do.
        with suppress(ConnectionError, BlockingIOError):
            socket.send_fds(self._control, [b"."], [end.fileno() for end in theirs])
        for end in theirs:
            end.close()
        return list(ours)

    def close(self) -> None:
        if self._child:
            self._control.close()
            self._child.kill()
            self._child.wait()


class SlideProcess:
    """Requests wait for it without a thread, so a slide that hangs holds up no other request."""

    def __init__(self, forker: Forker, path: Path) -> None:
        self.waiting = 0
        """The orders that have not been answered."""
        self._pid: int | None = None
        self._closed = False
        self._lanes: list[Lane] = []
        self._free: asyncio.LifoQueue[Lane] = asyncio.LifoQueue()
        self._opened = asyncio.create_task(self._open(forker.fork(), Opening(path=path)))

    @property
    def has_ended(self) -> bool:
        return self._closed or any(reader.at_eof() for reader, _ in self._lanes)

    async def ask(self, order: Order) -> Answer:
        self.waiting += 1
        try:
            await asyncio.shield(self._opened)
            lane = await self._free.get()
            try:
                async with self._within(MAX_ANSWER_S):
                    return await _exchange(lane, order)
            finally:
                self._free.put_nowait(lane)
        finally:
            self.waiting -= 1

    def close(self) -> None:
        # The id of a process that has ended may be another's by now.
        if self._pid and not self.has_ended:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
        self._closed = True
        for _, writer in self._lanes:
            writer.close()

    async def _open(self, ends: list[socket.socket], opening: Opening) -> None:
        try:
            async with self._within(MAX_OPENING_S):
                self._lanes = [await asyncio.open_connection(sock=end, limit=1 << 20) for end in ends]
                self._pid = int((await _exchange(self._lanes[0], opening)).body)
                await _receive(self._lanes[0])
        except Problem:
            self.close()
            raise
        for lane in self._lanes:
            self._free.put_nowait(lane)

    @asynccontextmanager
    async def _within(self, limit_s: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(limit_s):
                yield
        except TimeoutError:
            log.warning("A slide's process gave no answer in %g s, and is ended", limit_s)
            self.close()
            detail = f"Reading the slide took more than the limit of {limit_s:g} s. Its file may be damaged."
            raise Problem(503, "viewing_timed_out", detail) from None
        except (EOFError, ConnectionError):
            if not self._closed:
                log.warning("A slide's process ended unexpectedly")
            self._pid = None
            self.close()
            detail = "The slide's decoder crashed. If it does so again, the file is damaged."
            raise Problem(503, "viewing_failed", detail) from None
        except asyncio.CancelledError:
            # The answer would go to the lane's next order, and a tile would lie in another's place.
            self.close()
            raise


async def _exchange(lane: Lane, order: Opening | Order) -> Answer:
    if lane[1].is_closing():
        raise EOFError
    lane[1].write(order.model_dump_json().encode() + b"\n")
    return await _receive(lane)


async def _receive(lane: Lane) -> Answer:
    outcome, length = HEAD.unpack(await lane[0].readexactly(HEAD.size))
    body = await lane[0].readexactly(length)
    if outcome == Outcome.REFUSED:
        refusal = ProblemDocument.model_validate_json(body)
        raise Problem(refusal.status, refusal.code, refusal.detail)
    return Answer(body, outcome == Outcome.DAMAGED)
