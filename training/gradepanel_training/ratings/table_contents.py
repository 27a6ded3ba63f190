"""What the reader of one layout, long or wide, finds in a table."""

from dataclasses import dataclass

from gradepanel.values import Ints


@dataclass(frozen=True, eq=False)
class TableContents:
    raters: tuple[str, ...]
    answers: Ints
    consensus: Ints | None
    rating_columns: set[int]
    """The columns of a wide table that `answers` came from."""
    roles: dict[int, str]
    """What became of columns to which the header gave no role, for the summary."""
    notes: tuple[str, ...] = ()
    named: bool = True
