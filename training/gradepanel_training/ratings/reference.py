"""Finding and reading the column of reference grades, which is seldom called `consensus`."""

from typing import NamedTuple

from gradepanel.values import Ints
from gradepanel_training.ratings.cases import Cases
from gradepanel_training.ratings.columns import Column
from gradepanel_training.ratings.header import Header
from gradepanel_training.ratings.layout import TableLayout
from gradepanel_training.ratings.likeness import class_votes, likeness
from gradepanel_training.ratings.phrases import first_few, quoted
from gradepanel_training.ratings.ratings import RatingsError


class Reference(NamedTuple):
    answers: Ints | None
    roles: dict[int, str]


def read_reference(cases: Cases, others: list[Column], answers: Ints, layout: TableLayout) -> Reference:
    """Read the header's consensus column, or else the one of the `others` that is called like a reference."""
    called = [column for column in others if column.suggestion == "reference" and column.texts]
    roles = {column.at: "left out: holds no grades" for column in called if not column.grades}
    found = [column for column in called if column.grades]
    at = cases.header.roles.get("consensus")
    if found and not layout.consensus_column:
        at = _only_candidate(cases.header, found).at
        roles[at] = "consensus"
    if at is None:
        return Reference(None, roles)
    stated = cases.consensus(at)
    if not layout.consensus_column:
        _refuse_unlike_grades(
            Column(at, cases.header.names[at], cases.body, cases.spellings), stated, answers
        )
    return Reference(stated, roles)


def _refuse_unlike_grades(column: Column, stated: Ints, answers: Ints) -> None:
    """A 0 or 1 under `Agreed` or `Ground truth` would make cancers benign, or of the lowest grade."""
    task = column.spellings.task
    if not column.is_worded and (fault := likeness(stated, class_votes(answers, task), task).fault):
        raise RatingsError(
            f"Column {quoted(column.name)} is called like the reference, but {fault} the raters.\n"
            f"If it holds the reference grades, give {column.option('--consensus-column')}, and if not, "
            f"{column.option('--ignore-column')}."
        )


def _only_candidate(header: Header, found: list[Column]) -> Column:
    names = [header.names[at] for at in (header.roles.get("consensus"),) if at is not None]
    if len(names := names + [column.name for column in found]) > 1:
        raise RatingsError(
            f"Any of the columns {first_few(list(map(quoted, names)))} could be the reference. "
            "Choose with --consensus-column."
        )
    (column,) = found
    if not column.holds_grades:
        row = column.first_row_without_grade()
        raise RatingsError(
            f"Column {quoted(column.name)} is called like the reference, but holds few grades: "
            f"row {row.number} has {quoted(row.cell(column.at))}.\n"
            f"Say what its cells mean with --code TEXT=GRADE, or give {column.option('--ignore-column')}."
        )
    return column
