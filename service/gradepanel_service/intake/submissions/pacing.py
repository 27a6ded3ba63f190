"""Starting a burst of submissions one by one, so that it leaves threads and time for all other requests."""

import asyncio

from starlette.types import ASGIApp, Receive, Scope, Send

HEAD_START_S = 0.1
"""The next submission starts once this one is accepted, or after this long if its upload is slow."""


class PaceSubmissions:
    def __init__(self, app: ASGIApp, path: str) -> None:
        self._app, self._path, self._gate = app, path, asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (scope.get("method"), scope.get("path")) != ("POST", self._path):
            return await self._app(scope, receive, send)
        await self._gate.acquire()
        loop = asyncio.get_running_loop()
        (passed := loop.create_future()).add_done_callback(lambda _: self._gate.release())
        loop.call_later(HEAD_START_S, passed.cancel)
        scope["gradepanel.head_start"] = passed
        try:
            return await self._app(scope, receive, send)
        finally:
            passed.cancel()


def let_next_start(scope: Scope) -> None:
    """End the head start of a submission that is accepted, since it may go on to wait for its verdict."""
    scope["gradepanel.head_start"].cancel()
