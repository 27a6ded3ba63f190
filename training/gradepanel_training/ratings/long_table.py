"""Long tables: a row a rating."""

import re
from functools import cache

import numpy as np

from gradepanel.cohorts.table import rater_key
from gradepanel.values import Ints
from gradepanel_training.ratings.cases import Cases, blank_answers, number_names
from gradepanel_training.ratings.column_names import is_initials, suggested_by
from gradepanel_training.ratings.columns import Column
from gradepanel_training.ratings.header import matching_columns
from gradepanel_training.ratings.layout import TableLayout
from gradepanel_training.ratings.phrases import quoted
from gradepanel_training.ratings.ratings import NOT_RATED, RatingsError
from gradepanel_training.ratings.reference import read_reference
from gradepanel_training.ratings.table_contents import TableContents


def read_long(cases: Cases, columns: list[Column], layout: TableLayout) -> TableContents:
    """Read a long table.

    A table that was melted from a wide one may list its reference, or a block number, among the raters.
    """
    header = cases.header
    if "grade" not in header.roles:
        raise RatingsError(
            f"Column {header.names[header.roles['rater']]!r} makes this a long table, but there is no "
            "'grade' column. Name it with --grade-column."
        )
    given = {row.cell(header.roles["rater"]) for row in cases.body}
    names = dict(enumerate(sorted(given - {""})))
    references = {name for name in names.values() if suggested_by(name) == "reference"}
    if layout.rater_patterns:
        chosen = {names[at] for at in matching_columns(names, layout.rater_patterns, "--rater-pattern")}
        references -= chosen
        unwanted = set(names.values()) - chosen - references
    else:
        _refuse_descriptions(cases)
        unwanted = set()
    raters, answers = _answers(cases, unwanted)
    beside = [each for each in columns if each.at != header.roles["grade"]]
    reference = read_reference(cases, beside, answers, layout)
    roles = reference.roles | {header.roles["grade"]: "grade"}
    listed = [at for at, name in enumerate(raters) if name in references]
    if not listed or len(raters) == 1:
        return TableContents(raters, answers, reference.answers, set(), roles)
    if len(listed) > 1 or reference.answers is not None:
        raise RatingsError(
            f"The rater {quoted(raters[listed[0]])} is called like a reference, and the table has another. "
            "Delete one or, if it is a pathologist, name all raters with --rater-pattern."
        )
    (at,) = listed
    note = f"The rows of {quoted(raters[at])} are taken as the reference, and not as a rater's."
    return TableContents(
        raters[:at] + raters[at + 1 :], np.delete(answers, at, 1), answers[:, at], set(), roles, (note,)
    )


def _refuse_descriptions(cases: Cases) -> None:
    rater, grade = cases.header.roles["rater"], cases.header.roles["grade"]
    suggested = cache(suggested_by)
    among_initials = sum(is_initials(name.upper()) for name in {row.cell(rater) for row in cases.body}) > 2
    for row in cases.body:
        kind = suggested(name := row.cell(rater))
        is_nobody = kind == "other grade" and not (among_initials and len(name) <= 3)
        if is_nobody or (kind == "description" and row.cell(grade).isdigit()):
            raise RatingsError(
                f"Row {row.number} has {quoted(row.cell(rater))} in {cases.header.names[rater]!r}, which is "
                "named like no rater. Delete its rows, or name all raters with --rater-pattern."
            )


def _answers(cases: Cases, unwanted: set[str]) -> tuple[tuple[str, ...], Ints]:
    """Return the raters' names and their answers."""
    header, spellings = cases.header, cases.spellings
    rater_column, grade_column = header.roles["rater"], header.roles["grade"]
    wanted = [at for at, row in enumerate(cases.body) if row.cell(rater_column) not in unwanted]
    read = spellings.read([cases.body[at] for at in wanted], grade_column, header.names[grade_column])
    given = dict(zip(wanted, read, strict=True))
    rated = [at for at in wanted if given[at] != NOT_RATED]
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
