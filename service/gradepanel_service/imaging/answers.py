"""A drawing or viewing child's answer. A decoder may have taken the child over, so it is only data."""

from typing import NamedTuple

from gradepanel_service.infra.problems import Problem, ProblemDocument

_WHOLE, _DAMAGED, _REFUSED = b"w", b"d", b"r"


class Answer(NamedTuple):
    body: bytes = b""
    damaged: bool = False
    """Whether the body is a picture with hatched parts."""


def encode_answer(answer: Answer | Problem) -> bytes:
    if isinstance(answer, Problem):
        return _REFUSED + answer.document.model_dump_json().encode()
    return (_DAMAGED if answer.damaged else _WHOLE) + answer.body


def decode_answer(encoded: bytes) -> Answer:
    """Return the child's answer, or raise the problem with which it refused."""
    outcome, body = encoded[:1], encoded[1:]
    if outcome == _REFUSED:
        refusal = ProblemDocument.model_validate_json(body)
        raise Problem(refusal.status, refusal.code, refusal.detail)
    return Answer(body, outcome == _DAMAGED)
