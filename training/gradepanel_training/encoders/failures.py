"""Somebody else's model can fail in any way, and the user needs one line on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from gradepanel.errors import EncoderError, GradepanelError


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except GradepanelError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:240] or type(error).__name__
        raise EncoderError(f"{what}: {cause}") from error
