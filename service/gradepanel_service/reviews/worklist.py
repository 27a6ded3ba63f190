"""The cases that wait for people, by accession."""

from collections import defaultdict
from typing import Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Select, case, exists, func, literal, literal_column, select, true

from gradepanel.values import Value
from gradepanel_service.accessions.tables import Accession
from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.audit.writing import note_listing
from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.reviews import schemas
from gradepanel_service.reviews.conditions import (
    asked_of,
    blind_to,
    needs_read_by,
    only_looks_flagged,
    read_by,
)
from gradepanel_service.reviews.finding import analyses_where
from gradepanel_service.reviews.showing import together
from gradepanel_service.reviews.standing import OPEN, UNDER_REVIEW
from gradepanel_service.reviews.tables import Review
from gradepanel_service.slides.tables import Case
from gradepanel_service.text import Identifier

Show = Literal["to_read", "asked", "meeting", "to_sign", "signed", "open", "all"]
ARCHIVES: tuple[Show, ...] = ("signed", "all")
"""These grow without end, so they run from the newest."""


class WorklistFilter(Value):
    """Filters, all of which must hold."""

    show: Show = Field(
        default="to_read", description="`meeting` and `to_sign` leave out what you are blind to"
    )
    flagged: bool | None = None
    urgent: bool | None = None
    task: Identifier | None = None
    accession: Identifier | None = Field(default=None, description="Any part of one, in upper or lower case")
    cursor: str | None = Field(
        default=None, pattern=r"^[01]-[0-9]{1,18}$", description="The `next_cursor` of the page before"
    )
    limit: int = Field(default=50, ge=1, le=200, description="In accessions")


def page(service: Service, caller: Account, asked: WorklistFilter) -> schemas.Worklist:
    """An accession is listed with those of its cases that pass the filters."""
    filters = _filters(caller, asked)
    with service.database.transaction() as session:
        query = _newest_first(asked) if asked.show in ARCHIVES else _most_pressing_first(asked)
        places = session.execute(query.where(*filters).limit(asked.limit + 1)).all()
        order = {position: index for index, (_, position) in enumerate(places[: asked.limit])}
        numbers = session.scalars(select(Review.case_number).where(Review.position.in_(order), *filters))
        groups: dict[tuple[int, int], list[Analysis]] = defaultdict(list)
        for analysis in analyses_where(session, Case.number.in_(numbers.all())):
            # An erased case keeps its position, but leaves its accession.
            key = (
                order[analysis.case.review.position],
                analysis.case.accession_number or -analysis.case_number,
            )
            groups[key].append(analysis)
        items = [together(groups[key], caller) for key in sorted(groups)]
        note_listing(
            session, caller, "review.listed", [each.case_id for item in items for each in item.cases]
        )
    more = len(places) > asked.limit
    return schemas.Worklist(items=items, next_cursor="{}-{}".format(*places[-2]) if more else None)


def _most_pressing_first(asked: WorklistFilter) -> Select[int, int]:
    # Adding 0 keeps the planner on the index of states. By that of positions it would walk every signed case.
    position = Review.position.op("+")(literal_column("0"))
    rank = func.min(case((Review.urgent, 0), else_=1))
    query = select(rank, position).group_by(position).order_by(rank, position)
    if asked.cursor is None:
        return query
    last_rank, last_position = map(int, asked.cursor.split("-"))
    return query.having((rank > last_rank) | ((rank == last_rank) & (position > last_position)))


def _newest_first(asked: WorklistFilter) -> Select[int, int]:
    query = select(literal(1), Review.position).group_by(Review.position).order_by(Review.position.desc())
    return query.where(Review.position < int(asked.cursor[2:])) if asked.cursor else query


def _filters(caller: Account, asked: WorklistFilter) -> list[ColumnElement[bool]]:
    filters = [_shown(caller, asked.show)]
    if asked.flagged is not None:
        flagged = Review.flagged | only_looks_flagged(caller)
        filters.append(flagged if asked.flagged else ~flagged)
    if asked.urgent is not None:
        filters.append(Review.urgent == asked.urgent)
    if asked.task is not None:
        filters.append(Review.task_name == asked.task)
    if asked.accession is not None:
        filters.append(_in_accession(asked.accession, among_all=asked.show in ARCHIVES))
    return filters


def _shown(caller: Account, show: Show) -> ColumnElement[bool]:
    match show:
        case "to_read":
            # A case that looks flagged must not leave the list after one read, as only a cleared one would.
            return Review.state.in_(UNDER_REVIEW) & (needs_read_by(caller) | only_looks_flagged(caller))
        case "asked":
            return Review.state.in_(OPEN) & asked_of(caller) & ~read_by(caller)
        case "meeting":
            return (Review.state == "meeting") & ~blind_to(caller)
        case "to_sign":
            return (Review.state == "ready") & ~blind_to(caller)
        case "signed":
            return Review.state == "signed"
        case "open":
            return Review.state.in_(OPEN)
        case "all":
            return true()


def _in_accession(part: str, among_all: bool) -> ColumnElement[bool]:
    """No index finds a part of a name, so the search starts from the fewer: open cases, or accessions."""
    named = Accession.identifier.icontains(part, autoescape=True)
    if among_all:
        accessions = select(Accession.number).where(named)
        return Review.case_number.in_(select(Case.number).where(Case.accession_number.in_(accessions)))
    own = exists().where(Case.number == Review.case_number, Accession.number == Case.accession_number, named)
    return own.correlate(Review)
