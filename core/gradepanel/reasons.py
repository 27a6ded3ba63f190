"""Why a case is flagged, or can't be graded at all."""

from typing import Literal

from gradepanel.errors import GradepanelError
from gradepanel.values import Value

RefusalCode = Literal[
    "no_tissue", "unknown_scale", "too_coarse", "not_brightfield", "unreadable", "too_large"
]


class Reason(Value):
    """A sentence for a pathologist, with the figure behind it. It never holds a file name."""

    code: str
    message: str
    value: float | None = None
    threshold: float | None = None


class NotGradable(GradepanelError):
    """A slide yields no bag. Grading turns this into a `not_gradable` verdict."""

    def __init__(
        self, code: RefusalCode, message: str, value: float | None = None, threshold: float | None = None
    ) -> None:
        super().__init__(code, message, value, threshold)
        self.reason = Reason(code=code, message=message, value=value, threshold=threshold)

    def __str__(self) -> str:
        return self.reason.message
