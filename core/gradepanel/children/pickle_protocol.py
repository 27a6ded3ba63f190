"""Requests and answers as Python objects, for a command's child, which can do nothing that its user can't.

The service must not use this: it would run what a child sends.
"""

import pickle
from collections.abc import Callable
from math import inf
from typing import Any

from gradepanel.children.child import Child
from gradepanel.children.parent import Parent
from gradepanel.errors import GradepanelError

TIMEOUT_S = 900.0
CRASHED = "The process that was reading it died. The file may be damaged, or memory ran out."

Progress = Callable[[int, int], None]


def ask_pickled(
    child: Child, request: object, silence_s: float = inf, progress: Progress | None = None
) -> Any:
    """Return the child's answer, or raise the error that it answers with, or ChildLost."""

    def watch(counts: bytes | None) -> None:
        if counts and progress:
            progress(*pickle.loads(counts))

    answer = pickle.loads(child.ask(pickle.dumps(request), silence_s=silence_s, watch=watch))
    if isinstance(answer, Exception):
        raise answer
    return answer


def serve_pickled(
    parent: Parent, start: Callable[[Any], tuple[object, Callable[[Any, Progress], object]]]
) -> None:
    """Answer the parent. `start` turns the first request into a reply, and into what answers the rest."""

    def progress(done: int, total: int) -> None:
        parent.reply(request, pickle.dumps((done, total)), is_progress=True)

    request = parent.receive()
    try:
        reply, answer = start(pickle.loads(request.body))
        while True:
            parent.reply(request, pickle.dumps(reply))
            request = parent.receive()
            reply = answer(pickle.loads(request.body), progress)
    except (GradepanelError, OSError) as error:  # A full disk, say, which every later slide would meet.
        parent.reply(request, pickle.dumps(error))
