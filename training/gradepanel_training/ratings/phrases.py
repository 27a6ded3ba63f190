"""Counts and lists in messages, which stay short however long the table is."""

from collections.abc import Collection
from itertools import islice


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('ch') else 's'}"


def first_few(items: Collection[str], shown: int = 8) -> str:
    rest = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(islice(items, shown)) + rest or "none"


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 60 else cell[:60] + "…")
