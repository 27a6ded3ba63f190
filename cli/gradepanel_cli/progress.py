"""Progress on stderr, so that stdout holds results alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress_bar(label: str, *, logged: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of what is done and the total. A log, which can't show a bar, gets each fifth."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    fifths = 0
    with Progress(
        *columns, console=stderr, transient=True, redirect_stdout=False, disable=not stderr.is_terminal
    ) as bar:
        row = bar.add_task(label, total=None)

        def show(done: int, total: int) -> None:
            nonlocal fifths
            bar.update(row, completed=done, total=total)
            if logged and not stderr.is_terminal and 5 * done // max(total, 1) > fifths:
                fifths = 5 * done // total
                stderr.print(f"{label}: {done:,} of {total:,}")

        yield show
