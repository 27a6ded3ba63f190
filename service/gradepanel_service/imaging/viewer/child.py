"""The viewing child: it loads the libraries once, and forks for each slide that is opened."""

import gc
import logging
import os
import resource
import signal
import socket
import sys
from contextlib import ExitStack, suppress
from io import BufferedRWPair
from threading import Event, Thread
from time import sleep

import cv2

from gradepanel.reasons import NotGradable
from gradepanel.slides.viewing.plain_images import open_slide_or_image
from gradepanel_service.imaging.viewer.messages import HEAD, LANES, ORDER, Opening, Outcome
from gradepanel_service.imaging.viewer.tile_server import TileServer
from gradepanel_service.infra.children import depend_on_the_parent
from gradepanel_service.infra.logs import log_to_stderr
from gradepanel_service.infra.problems import Problem

WATCH_S = 1
IDLE_S = 1200
MAX_MEMORY_BYTES = 4 * 10**9

log = logging.getLogger("gradepanel_service.imaging.viewer.child")


def main() -> None:
    """Each message on stdin brings one slide's lanes. It ends when the server closes that, or dies."""
    log_to_stderr()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel reaps them.
    cv2.setNumThreads(0)
    gc.freeze()
    server = socket.socket(fileno=sys.stdin.fileno())
    while descriptors := socket.recv_fds(server, 1, LANES)[1]:
        if os.fork() == 0:
            try:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.dup2(os.open(os.devnull, os.O_RDONLY), server.fileno())
                _show([socket.socket(fileno=descriptor).makefile("rwb") for descriptor in descriptors])
            except ConnectionError:
                pass
            except Exception:
                log.exception("Opening a slide failed")
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def _show(lanes: list[BufferedRWPair]) -> None:
    """Until the slide's file is deleted, which is how erasure and retention reach every server."""
    depend_on_the_parent()
    opening = Opening.model_validate_json(lanes[0].readline())
    with suppress(ValueError):  # The operator's own limit is lower.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    _send(lanes[0], Outcome.WHOLE, b"%d" % os.getpid())
    with ExitStack() as stack:
        try:
            cutter = TileServer(stack.enter_context(open_slide_or_image(opening.path)))
        except (NotGradable, OSError) as error:
            return _send(lanes[0], *_refusal(error))
        _send(lanes[0], Outcome.WHOLE, b"")
        used, idle_s = Event(), 0
        for lane in lanes:
            Thread(target=_serve, args=(lane, cutter, used), daemon=True).start()
        while idle_s < IDLE_S and opening.path.exists():
            sleep(WATCH_S)
            idle_s = 0 if used.is_set() else idle_s + WATCH_S
            used.clear()
        # Closing the slide under a thread that is still decoding would give it a tile that looks damaged.
        os._exit(0)


def _serve(lane: BufferedRWPair, cutter: TileServer, used: Event) -> None:
    with suppress(ConnectionError):
        while line := lane.readline():
            used.set()
            try:
                answer = cutter.answer(ORDER.validate_json(line))
            except Exception as error:
                answer = _refusal(error)
            _send(lane, *answer)


def _refusal(error: Exception) -> tuple[Outcome, bytes]:
    if isinstance(error, Problem):
        problem = error
    elif isinstance(error, NotGradable):
        problem = Problem(409, "not_viewable", str(error))
    else:
        log.error("Reading a slide failed", exc_info=error)
        problem = Problem(503, "viewing_failed", "Reading the slide failed. The service's log has the cause.")
    return Outcome.REFUSED, problem.document.model_dump_json().encode()


def _send(lane: BufferedRWPair, outcome: Outcome, body: bytes) -> None:
    lane.write(HEAD.pack(outcome, len(body)) + body)
    lane.flush()


if __name__ == "__main__":
    main()
