"""The server's side of one slide's process. A decoder may crash or hang, so the server never runs one."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gradepanel.children.child import Child, ChildLost
from gradepanel.children.fork_server import ForkServer
from gradepanel_service.imaging.answers import Answer, decode_answer
from gradepanel_service.imaging.viewer.messages import ORDERS_AT_ONCE, Order
from gradepanel_service.infra.problems import Problem

MAX_OPENING_S = 300
"""A zip is unpacked first."""
MAX_ANSWER_S = 60

log = logging.getLogger(__name__)


class SlideProcess:
    """One open slide. It waits in threads of its own, so a slide that hangs holds up no other request."""

    def __init__(self, forks: ForkServer, path: Path) -> None:
        self.waiting = 0
        """The orders that have not been answered."""
        self._child: Child | None = None
        self._closed, self._threads = False, ThreadPoolExecutor(ORDERS_AT_ONCE)
        self._opened = self._threads.submit(self._open, forks, path)

    @property
    def has_ended(self) -> bool:
        if self._closed or not self._opened.done():
            return self._closed
        return self._opened.exception() is not None or self._opened.result().has_ended

    async def ask(self, order: Order) -> Answer:
        self.waiting += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(self._ask, order))
        except ChildLost as lost:
            if not self._closed:
                log.warning("A slide's process %s", lost)
            self.close()
            code = "viewing_timed_out" if lost.code == "timed_out" else "viewing_failed"
            detail = f"Reading the slide {lost}. If it does so again, the file may be damaged."
            raise Problem(503, code, detail) from None
        finally:
            self.waiting -= 1

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False)
        if self._child:
            self._child.kill()

    def _open(self, forks: ForkServer, path: Path) -> Child:
        self._child = child = forks.fork(MAX_OPENING_S)
        if self._closed:
            child.kill()
        decode_answer(child.ask(bytes(path), MAX_OPENING_S))
        return child

    def _ask(self, order: Order) -> Answer:
        return decode_answer(self._opened.result().ask(order.model_dump_json().encode(), MAX_ANSWER_S))
