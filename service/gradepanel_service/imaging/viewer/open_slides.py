"""The slides that a server keeps open."""

import asyncio
from pathlib import Path

from gradepanel_service.imaging.viewer.messages import Order
from gradepanel_service.imaging.viewer.process import Answer, Forker, SlideProcess
from gradepanel_service.infra.problems import Problem

MAX_GLANCES = 2


class OpenSlides:
    """It belongs to the event loop's thread."""

    def __init__(self, limit: int) -> None:
        self._limit, self._forker = limit, Forker()
        self._open: dict[Path, SlideProcess] = {}
        """The one that was used longest ago is first."""
        self._glances = asyncio.Semaphore(MAX_GLANCES)

    async def ask(self, path: Path, order: Order) -> Answer:
        self._forget_the_ended()
        if path not in self._open and len(self._open) >= self._limit:
            self._close_the_oldest()
        self._open[path] = process = self._open.pop(path, None) or SlideProcess(self._forker, path)
        return await process.ask(order)

    async def glance(self, path: Path, order: Order) -> Answer:
        """Without keeping the slide open, so that a list of thumbnails closes none that is being read."""
        self._forget_the_ended()
        if path in self._open:
            return await self._open[path].ask(order)
        async with self._glances:
            process = SlideProcess(self._forker, path)
            try:
                return await process.ask(order)
            finally:
                process.close()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
        self._forker.close()

    def _forget_the_ended(self) -> None:
        for path in [path for path, process in self._open.items() if process.has_ended]:
            self._open.pop(path).close()

    def _close_the_oldest(self) -> None:
        for path, process in self._open.items():
            if not process.waiting:
                return self._open.pop(path).close()
        detail = f"{len(self._open)} slides are being read at this moment, which is the limit. Try again."
        raise Problem(503, "viewer_busy", detail, {"Retry-After": "1"})
