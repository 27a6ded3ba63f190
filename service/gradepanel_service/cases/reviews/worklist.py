"""The cases that wait for people, by accession."""

from collections import defaultdict
from typing import Literal, get_args

from pydantic import Field
from sqlalchemy import ColumnElement, and_, bindparam, func, select, true
from sqlalchemy.orm import Session

from gradepanel.values import Value
from gradepanel_service.auth.audit_log import audit_listing
from gradepanel_service.cases.reviews import schemas
from gradepanel_service.cases.reviews.positions import (
    ANY_URGENCY,
    EVERYWHERE,
    Positions,
    first_positions,
    in_accession,
    overlap,
    positions_asked_of,
    positions_named,
    within,
)
from gradepanel_service.cases.reviews.queries import load_cases
from gradepanel_service.cases.reviews.views import accession_review
from gradepanel_service.cases.rules import conditions
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Analysis, Case
from gradepanel_service.infra.tables.reviews import OPEN, SIGNED, UNDER_REVIEW, UNSIGNED, Review, State
from gradepanel_service.infra.text import Identifier

Show = Literal["to_read", "asked", "meeting", "to_sign", "doubted", "signed", "open", "all"]
ARCHIVES: tuple[Show, ...] = ("signed", "all")
"""These grow without end, so they run from the newest."""
STATES: dict[Show, tuple[State, ...]] = {
    "to_read": UNDER_REVIEW,
    "asked": UNSIGNED,
    "meeting": ("meeting",),
    "to_sign": ("ready",),
    "doubted": ("doubted",),
    "signed": SIGNED,
    "open": OPEN,
    "all": get_args(State),
}
MOST_COUNTED = 1000
URGENT, ROUTINE = 0, 1
Place = tuple[int, int]
"""An accession's rank, URGENT or ROUTINE, and its position."""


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


def list_worklist(context: Context, caller: Account, asked: WorklistFilter) -> schemas.Worklist:
    """An accession is listed with those of its cases that pass the filters."""
    with context.database.transaction() as session:
        passes, positions = _filters(caller, asked), _where_to_look(session, caller, asked)
        in_order = _newest_first if asked.show in ARCHIVES else _most_pressing_first
        places = in_order(session, asked, positions, passes)
        order = {position: index for index, (_, position) in enumerate(places[: asked.limit])}
        listed = select(Review.case_number).where(
            within(STATES[asked.show], list(order), _urgencies(asked)), passes
        )
        groups: dict[tuple[int, int], list[Analysis]] = defaultdict(list)
        # Written into the statement, since a page can hold more cases than a database takes parameters.
        on_page = Case.number.in_(bindparam("numbers", session.scalars(listed).all(), literal_execute=True))
        for analysis in load_cases(session, on_page):
            # An erased case keeps its position, but leaves its accession.
            case = analysis.case
            groups[order[case.review.position], case.accession_number or -case.number].append(analysis)
        items = [accession_review(groups[key], caller) for key in sorted(groups)]
        audit_listing(
            session, caller, "review.listed", [each.case_id for item in items for each in item.cases]
        )
    more = len(places) > asked.limit
    return schemas.Worklist(
        items=items, next_cursor="{}-{}".format(*places[asked.limit - 1]) if more else None
    )


def count_lists(context: Context, caller: Account) -> dict[Show, int]:
    """The cases in each list but the archives. MOST_COUNTED stands for that many or more."""
    with context.database.transaction() as session:
        return {show: _count(session, caller, show) for show in STATES if show not in ARCHIVES}


def _count(session: Session, caller: Account, show: Show) -> int:
    positions = _where_to_look(session, caller, WorklistFilter(show=show))
    cases = select(Review.position).where(within(STATES[show], positions), _shown(caller, show))
    return session.scalars(select(func.count()).select_from(cases.limit(MOST_COUNTED).subquery())).one()


def _most_pressing_first(
    session: Session, asked: WorklistFilter, positions: Positions, passes: ColumnElement[bool]
) -> list[Place]:
    """An accession is urgent if any of its listed cases is."""
    states, wanted = STATES[asked.show], asked.limit + 1
    rank, last = map(int, asked.cursor.split("-")) if asked.cursor else (URGENT, -1)
    places, later = [], overlap(positions, EVERYWHERE[last + 1 :])
    if rank == URGENT and asked.urgent is not False:
        found = first_positions(session, states, later, [True], passes, wanted)
        places, later = [(URGENT, position) for position in found], positions
    if (room := wanted - len(places)) and not asked.urgent:
        found = first_positions(
            session, states, later, [False], passes, room, unless_urgent=asked.urgent is None
        )
        places += [(ROUTINE, position) for position in found]
    return places


def _newest_first(
    session: Session, asked: WorklistFilter, positions: Positions, passes: ColumnElement[bool]
) -> list[Place]:
    earlier = overlap(positions, range(int(asked.cursor[2:]))) if asked.cursor else positions
    found = first_positions(
        session, STATES[asked.show], earlier, _urgencies(asked), passes, asked.limit + 1, newest=True
    )
    return [(ROUTINE, position) for position in found]


def _where_to_look(session: Session, caller: Account, asked: WorklistFilter) -> Positions:
    positions = positions_asked_of(session, caller) if asked.show == "asked" else EVERYWHERE
    if asked.accession is None:
        return positions
    return overlap(positions, positions_named(session, asked.accession))


def _urgencies(asked: WorklistFilter) -> tuple[bool, ...]:
    return ANY_URGENCY if asked.urgent is None else (asked.urgent,)


def _filters(caller: Account, asked: WorklistFilter) -> ColumnElement[bool]:
    """All but those on state and urgency."""
    filters = []
    if asked.task is not None:
        filters.append(Review.task_name == asked.task)
    if asked.flagged is not None:
        flagged = conditions.looks_flagged_to(caller)
        filters.append(flagged if asked.flagged else ~flagged)
    if asked.accession is not None:
        filters.append(in_accession(asked.accession))
    return and_(true(), *filters, _shown(caller, asked.show))


def _shown(caller: Account, show: Show) -> ColumnElement[bool]:
    match show:
        case "to_read":
            return conditions.needs_read_by(caller)
        case "asked":
            return conditions.asked_of(caller) & ~conditions.read_by(caller)
        case "meeting" | "to_sign":
            return ~conditions.blind_to(caller)
        # Blindness hides no doubted case, since those who read it may have left.
        case "doubted" | "signed" | "open" | "all":
            return true()
