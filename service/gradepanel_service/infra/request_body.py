"""Reading a large body from a client that may stall."""

import asyncio
from collections.abc import AsyncIterator
from threading import Event
from time import monotonic

from starlette.types import Scope

from gradepanel_service.infra.problems import Problem, service_stopping

BATCH_BYTES = 2**20
"""Handed to a thread at a time, since a hand-over costs more than writing one network packet."""


async def next_chunk(chunks: AsyncIterator[bytes], silence_s: float, stopping: Event) -> bytes:
    """Wait for the body's next bytes, which are empty at its end."""
    arrival, deadline = asyncio.ensure_future(anext(chunks, b"")), monotonic() + silence_s
    try:
        while not stopping.is_set():
            await asyncio.wait([arrival], timeout=0.25)
            if arrival.done():
                return arrival.result()
            if monotonic() > deadline:
                detail = f"Nothing arrived for {silence_s:g} s. Send it again."
                raise Problem(408, "upload_stalled", detail, {"Connection": "close"})
        raise service_stopping()
    finally:
        arrival.cancel()


def allow_streaming(scope: Scope) -> None:
    """Lift the limit on a body, for a route that knows its caller and counts the bytes itself."""
    scope["gradepanel.streaming"] = True
