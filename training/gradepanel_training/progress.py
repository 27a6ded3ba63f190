"""How a long run keeps its caller informed."""

from collections.abc import Callable

Report = Callable[[str], None]
"""Takes a sentence that the user should read."""

Progress = Callable[[int, int], None]
"""Takes the steps that are done, and their total."""


def no_progress(done: int, total: int) -> None:
    pass
