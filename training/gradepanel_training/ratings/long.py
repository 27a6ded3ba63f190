"""Long tables: a row a rating."""

import re

from gradepanel.cohorts.table import rater_key
from gradepanel.values import Ints
from gradepanel_training.ratings.cases import Cases, blank_answers, number_names
from gradepanel_training.ratings.header import Header
from gradepanel_training.ratings.ratings import NOT_RATED, RatingsError
from gradepanel_training.ratings.spellings import Spellings
from gradepanel_training.ratings.wording import quoted


def read_long(header: Header, cases: Cases, spellings: Spellings) -> tuple[tuple[str, ...], Ints]:
    """The raters' names and their answers."""
    rater_column, grade_column = header.roles["rater"], header.roles.get("grade")
    if grade_column is None:
        raise RatingsError(
            f"Column {header.names[rater_column]!r} makes this a long table, but there is no 'grade' column. "
            "Name it with --grade-column."
        )
    given = spellings.read(cases.body, grade_column, header.names[grade_column])
    rated = [at for at, answer in enumerate(given) if answer != NOT_RATED]
    rows = [cases.body[at] for at in rated]
    for row in rows:
        if not row.cell(rater_column):
            raise RatingsError(f"Row {row.number} has a grade but no rater. Fill in the rater on every row.")
    raters, rater_of_row = number_names((row.cell(rater_column) for row in rows), rater_key)
    answers = blank_answers(len(cases.names), len(raters))
    first_rows: dict[tuple[int, int], int] = {}
    for at, row, rater in zip(rated, rows, rater_of_row, strict=True):
        case = cases.of_row[at]
        first = first_rows.setdefault((case, rater), row.number)
        if first != row.number:
            raise RatingsError(
                f"Rows {first} and {row.number} both hold {quoted(raters[rater])}'s rating of case "
                f"{quoted(cases.names[case])}. Keep one, or give a second reading a rater name of its own."
            )
        answers[case, rater] = given[at]
    # By name, so that sorting the table another way does not renumber the raters.
    order = sorted(range(len(raters)), key=lambda rater: _natural(raters[rater]))
    return tuple(raters[rater] for rater in order), answers[:, order]


def _natural(name: str) -> tuple[str, str]:
    key = rater_key(name)
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key
