"""The viewing child: it loads the libraries once, and forks for each slide that is opened."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event, Thread
from time import sleep

import cv2

from gradepanel.children.fork_server import serve_forks
from gradepanel.children.parent import Parent, Request, limit_allocations
from gradepanel.reasons import NotGradable
from gradepanel.slides.viewing.plain_images import open_slide_or_image
from gradepanel_service.imaging.answers import Answer, encode_answer
from gradepanel_service.imaging.viewer.messages import ORDER, ORDERS_AT_ONCE
from gradepanel_service.imaging.viewer.tile_server import TileServer
from gradepanel_service.infra.logs import log_to_stderr
from gradepanel_service.infra.problems import Problem

WATCH_S = 1
IDLE_S = 1200
MAX_MEMORY_MB = 4000

log = logging.getLogger(__name__)


def main(parent: Parent, handover: str) -> None:
    """In each fork, the first request is a slide's path, and the later ones are orders."""
    log_to_stderr()
    cv2.setNumThreads(0)
    parent = serve_forks(parent, handover)
    limit_allocations(MAX_MEMORY_MB)
    opening = parent.receive()
    path, used = Path(os.fsdecode(opening.body)), Event()
    with ExitStack() as stack:
        try:
            tiles = TileServer(stack.enter_context(open_slide_or_image(path)))
        except (NotGradable, OSError) as error:
            opening.answer(encode_answer(_as_problem(error)))
            return
        opening.answer(encode_answer(Answer()))
        Thread(target=_exit_when_unneeded, args=(path, used), daemon=True).start()
        threads = ThreadPoolExecutor(ORDERS_AT_ONCE)
        while True:
            threads.submit(_answer_order, parent.receive(), tiles)
            used.set()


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


def _answer_order(request: Request, tiles: TileServer) -> None:
    try:
        request.answer(encode_answer(tiles.answer(ORDER.validate_json(request.body))))
    except Exception as error:
        request.answer(encode_answer(_as_problem(error)))


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, NotGradable):
        return Problem(409, "not_viewable", str(error))
    log.error("Reading a slide failed", exc_info=error)
    return Problem(503, "viewing_failed", "Reading the slide failed. The service's log has the cause.")
