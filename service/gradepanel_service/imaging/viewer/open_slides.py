"""The slides that a server keeps open, each in a process of its own, since a decoder may crash or hang."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from gradepanel.children.child import Child, ChildLost
from gradepanel.children.fork_server import ForkServer
from gradepanel_service.imaging.answers import Answer, problem_for, read_answer
from gradepanel_service.imaging.viewer.messages import ORDERS_AT_ONCE, Order
from gradepanel_service.infra.problems import Problem

MAX_BRIEFLY_OPEN = 2
MAX_OPENING_S = 300
"""The file is hashed first, and a zip is unpacked."""
MAX_ANSWER_S = 60


class SlideProcess:
    """One open slide. It waits in threads of its own, so a slide that hangs holds up no other request."""

    def __init__(self, forks: ForkServer, path: Path) -> None:
        self.unanswered, self._threads = 0, ThreadPoolExecutor(ORDERS_AT_ONCE)
        self._is_spoilt = False
        self._forked = self._threads.submit(forks.fork, MAX_OPENING_S)
        self._opened = self._threads.submit(self._open, path)

    @property
    def has_ended(self) -> bool:
        return self._is_spoilt or (
            self._opened.done() and bool(self._opened.exception() or self._opened.result().has_ended)
        )

    async def ask(self, order: Order) -> Answer:
        request, self.unanswered = order.model_dump_json().encode(), self.unanswered + 1
        try:
            asked = self._threads.submit(lambda: self._opened.result().ask(request, MAX_ANSWER_S))
            return read_answer(await asyncio.wrap_future(asked))
        except ChildLost as lost:
            raise problem_for(lost, "viewing") from None
        except Problem as problem:
            # Once the file is mended, this process could still hold what it read before.
            self._is_spoilt |= problem.document.code == "slide_damaged"
            raise
        finally:
            self.unanswered -= 1

    def close(self) -> None:
        self._threads.shutdown(wait=False)
        self._forked.add_done_callback(lambda forked: None if forked.exception() else forked.result().kill())

    def _open(self, path: Path) -> Child:
        child = self._forked.result()
        try:
            read_answer(child.ask(bytes(path), MAX_OPENING_S))
        except Problem:
            child.kill()
            raise
        return child


class OpenSlides:
    """A process for each open slide, up to a limit. Only the event loop's thread may use this."""

    def __init__(self, limit: int) -> None:
        self._limit, self._forks = limit, ForkServer("gradepanel_service.imaging.viewer.child")
        self._open: dict[Path, SlideProcess] = {}
        """The one that was used longest ago is first."""
        self._briefly_open = asyncio.Semaphore(MAX_BRIEFLY_OPEN)

    async def ask(self, path: Path, order: Order) -> Answer:
        if not self._is_open(path):
            self._make_room()
        self._open[path] = process = self._open.pop(path, None) or SlideProcess(self._forks, path)
        return await process.ask(order)

    async def ask_once(self, path: Path, order: Order) -> Answer:
        """Ask without keeping the slide open, so that a list of thumbnails closes none that is being read."""
        if self._is_open(path):
            return await self._open[path].ask(order)
        async with self._briefly_open:
            with closing(SlideProcess(self._forks, path)) as process:
                return await process.ask(order)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
        self._forks.close()

    def _is_open(self, path: Path) -> bool:
        return path in self._open and not self._open[path].has_ended

    def _make_room(self) -> None:
        for path in [path for path in self._open if not self._is_open(path)]:
            self._open.pop(path).close()
        if len(self._open) < self._limit:
            return
        for path, process in self._open.items():
            if not process.unanswered:
                self._open.pop(path).close()
                return
        detail = f"{len(self._open)} slides are being read at this moment, which is the limit. Try again."
        raise Problem(503, "viewer_busy", detail, {"Retry-After": "1"})
