"""The viewing child: it loads the libraries once, and forks for each slide that is opened."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from threading import Event, Thread
from time import sleep

import cv2

from gradepanel.children.fork_server import serve_forks
from gradepanel.children.parent import Parent, limit_allocations
from gradepanel.slides.views.plain_images import open_slide_or_image
from gradepanel_service.imaging.answers import Answer, send_answer
from gradepanel_service.imaging.viewer.messages import ORDER, ORDERS_AT_ONCE
from gradepanel_service.imaging.viewer.tile_server import TileServer
from gradepanel_service.infra.logs import log_to_stderr
from gradepanel_service.infra.verified_files import VerifiedFile

WATCH_S = 1
IDLE_S = 1200
MAX_MEMORY_MB = 4000


def main(parent: Parent, handover: str) -> None:
    """In each fork, the first request is a slide's path, and the later ones are orders."""
    log_to_stderr()
    cv2.setNumThreads(0)
    parent = serve_forks(parent, handover)
    limit_allocations(MAX_MEMORY_MB)
    opening = parent.receive()
    path, used, stack = Path(os.fsdecode(opening.body)), Event(), ExitStack()
    file = cache(lambda: VerifiedFile(path))
    open_once = cache(lambda: TileServer(stack.enter_context(open_slide_or_image(path))))

    def answer(order: bytes | None) -> Answer:
        used.set()
        file().verify()
        try:
            tiles = open_once()
            return Answer() if order is None else tiles.answer(ORDER.validate_json(order))
        finally:
            file().verify()

    send_answer(parent, opening, "viewing", partial(answer, None))
    Thread(target=_exit_when_unneeded, args=(path, used), daemon=True).start()
    threads = ThreadPoolExecutor(ORDERS_AT_ONCE)
    while True:
        request = parent.receive()
        threads.submit(send_answer, parent, request, "viewing", partial(answer, request.body))


def _exit_when_unneeded(path: Path, used: Event) -> None:
    """Exit once the slide is idle or its file is deleted, which is how erasure reaches every server."""
    idle_s = 0
    try:
        while idle_s < IDLE_S and path.exists():
            sleep(WATCH_S)
            idle_s = 0 if used.is_set() else idle_s + WATCH_S
            used.clear()
    finally:
        # Closing the slide under a thread that is still decoding would give it a tile that looks damaged.
        os._exit(0)
