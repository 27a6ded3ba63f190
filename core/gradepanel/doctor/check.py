"""One thing that was tried, and how it went."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from gradepanel.errors import GradepanelError
from gradepanel.values import Value

Status: TypeAlias = Literal["ok", "note", "failed"]
Outcome: TypeAlias = tuple[Status, str]


class Check(Value):
    name: str
    status: Status
    detail: str


def run_check(name: str, trial: Callable[[], Outcome]) -> Check:
    try:
        status, detail = trial()
    except GradepanelError as error:
        status, detail = "failed", str(error)
    except Exception as error:  # A broken install fails in any way, and the other checks must still run.
        status, detail = "failed", " ".join(str(error).split())[:300] or type(error).__name__
    return Check(name=name, status=status, detail=detail)
