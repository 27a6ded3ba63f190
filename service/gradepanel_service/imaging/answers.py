"""A drawing or viewing child's answer. A decoder may have taken the child over, so it is only data."""

import logging
from collections.abc import Callable
from typing import Literal, NamedTuple

from gradepanel.children.child import ChildLost
from gradepanel.children.parent import Message, Parent
from gradepanel.reasons import NotGradable
from gradepanel_service.infra.problems import Problem, ProblemDocument

_WHOLE, _DAMAGED, _REFUSED = b"w", b"d", b"r"

Feature = Literal["viewing", "evidence"]

log = logging.getLogger(__name__)


class Answer(NamedTuple):
    body: bytes = b""
    damaged: bool = False
    """Whether the body is a picture with hatched parts."""


def send_answer(parent: Parent, request: Message, feature: Feature, work: Callable[[], Answer]) -> None:
    """In the child, answer with the result of `work`, or with the problem that it ran into."""
    try:
        answer = work()
        parent.reply(request, (_DAMAGED if answer.damaged else _WHOLE) + answer.body)
    except Exception as error:
        parent.reply(request, _REFUSED + problem_for(error, feature).document.model_dump_json().encode())


def read_answer(encoded: bytes) -> Answer:
    """In the server, return the child's answer, or raise the problem with which it refused."""
    if encoded[:1] == _REFUSED:
        refusal = ProblemDocument.model_validate_json(encoded[1:])
        raise Problem(refusal.status, refusal.code, refusal.detail)
    return Answer(encoded[1:], encoded[:1] == _DAMAGED)


def problem_for(error: Exception, feature: Feature) -> Problem:
    """Return what a client is told of an error, and log an unexpected one."""
    match error:
        case Problem():
            return error
        case NotGradable():
            return Problem(409, "not_viewable", str(error))
        case ChildLost():
            log.warning("A process for %s %s", feature, cause := str(error))
        case _:
            log.error("A process for %s failed", feature, exc_info=error)
            cause = "failed; the service's log has the cause"
    timed_out = isinstance(error, ChildLost) and error.code == "timed_out"
    if feature == "viewing":
        detail = f"Reading the slide {cause}. Its file may be damaged."
        return (
            Problem(503, "viewing_timed_out", detail) if timed_out else Problem(503, "viewing_failed", detail)
        )
    detail = f"Drawing {cause}. The verdict stands."
    return (
        Problem(503, "evidence_timed_out", detail) if timed_out else Problem(503, "evidence_failed", detail)
    )
