"""The slides that a server keeps open."""

import asyncio
from pathlib import Path

from gradepanel.children.fork_server import ForkServer
from gradepanel_service.imaging.answers import Answer
from gradepanel_service.imaging.viewer.messages import Order
from gradepanel_service.imaging.viewer.process import SlideProcess
from gradepanel_service.infra.problems import Problem

MAX_BRIEFLY_OPEN = 2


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
            process = SlideProcess(self._forks, path)
            try:
                return await process.ask(order)
            finally:
                process.close()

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
            if not process.waiting:
                self._open.pop(path).close()
                return
        detail = f"{len(self._open)} slides are being read at this moment, which is the limit. Try again."
        raise Problem(503, "viewer_busy", detail, {"Retry-After": "1"})
