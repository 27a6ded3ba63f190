"""What the reader of one layout, long or wide, finds in a table."""

from dataclasses import dataclass

from gradepanel.values import Ints


@dataclass(frozen=True, eq=False)
class TableContents:
    raters: tuple[str, ...]
    answers: Ints
    consensus: Ints | None
    rating_columns: set[int]
    """Those of a wide table that `answers` came from."""
    roles: dict[int, str]
    """For the summary: what became of columns to which the header gave no role."""
    notes: tuple[str, ...] = ()
    named: bool = True
