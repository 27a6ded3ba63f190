"""Where a cohort's folder has its table and bags, and how names stand in that table."""

import re

from gradepanel.tasks.task import spelling_key

RATINGS, FEATURES = "ratings.csv", "features"
OUTSIDE = "outside"
"""The consensus of a case that its readers put in none of the classes. Every grade is wrong for it."""


def as_text(cell: str) -> str:
    """Guard a name for a table's cell, since a spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def rater_key(name: str) -> str:
    """Return a key that is equal for "Dr. Lee" and "dr lee", but not for "1.1" and "11".

    `as_text` does not change it.
    """
    return re.sub(r"(?<!\d)\.|\.(?!\d)", "", spelling_key(name.lstrip("'")))
