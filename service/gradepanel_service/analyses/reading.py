"""Finding analyses, among those that an account may see."""

import asyncio
from functools import lru_cache
from time import monotonic
from typing import get_args

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import ColumnElement, Select, bindparam, false, select
from sqlalchemy.orm import Session, aliased, joinedload

from gradepanel_service.accessions.tables import Accession
from gradepanel_service.analyses import schemas
from gradepanel_service.analyses.requests import Listing
from gradepanel_service.analyses.showing import loaded_for, shown
from gradepanel_service.analyses.tables import UNFINISHED, Analysis, Status
from gradepanel_service.audit.writing import note_listing, note_view
from gradepanel_service.context import Service
from gradepanel_service.database.connection import Database
from gradepanel_service.database.paging import newest_first
from gradepanel_service.keys.tables import Account, Role
from gradepanel_service.keys.visibility import visible_to
from gradepanel_service.problems import not_found
from gradepanel_service.reviews.blinding import flagged_for_sql
from gradepanel_service.slides.tables import Case, Slide


@lru_cache(1024)
def _by_id(account_number: int, role: Role) -> Select[Analysis]:
    """Kept, since polling clients would otherwise spend more on building this query than on running it."""
    visible = visible_to(Account(number=account_number, role=role), Analysis)
    with_slides = joinedload(Analysis.case).joinedload(Case.slides)
    return (
        select(Analysis)
        .where(visible, Analysis.id == bindparam("id"))
        .options(with_slides, *loaded_for(role))
    )


def row_of(session: Session, caller: Account, analysis_id: str) -> Analysis:
    row = session.scalars(_by_id(caller.number, caller.role), {"id": analysis_id}).unique().one_or_none()
    if row is None:
        raise not_found("analysis, or it is another account's")
    return row


def viewed(session: Session, caller: Account, row: Analysis, action: str) -> schemas.Analysis:
    """The analysis as the caller may see it. Seeing a result goes in the audit log."""
    analysis = shown(row, caller)
    if analysis.verdict or analysis.signed:
        note_view(session, caller, action, analysis.id)
    return analysis


def find(database: Database, caller: Account, analysis_id: str) -> schemas.Analysis:
    with database.transaction() as session:
        return viewed(session, caller, row_of(session, caller, analysis_id), "analysis.viewed")


async def finished_within(
    service: Service, account: Account, analysis: schemas.Analysis, seconds: float
) -> schemas.Analysis:
    """The analysis once it has finished, or as it stands when the time is up or the server stops."""
    began = monotonic()
    while analysis.status in UNFINISHED and not service.stopping.is_set():
        waited = monotonic() - began
        if waited >= seconds:
            break
        # Any process may finish it, so the database is asked: often at first, and seldom during a long slide.
        await asyncio.sleep(min(0.05 + waited / 50, 0.5, seconds - waited))
        analysis = await run_in_threadpool(find, service.database, account, analysis.id)
    return analysis


def page(database: Database, caller: Account, listing: Listing) -> schemas.AnalysisPage:
    filters = [] if listing.model is None else [Analysis.model == listing.model]
    if listing.flagged is not None:
        filters.append(flagged_for_sql(caller) if listing.flagged else ~flagged_for_sql(caller))
    if listing.flagged is False:
        # Said again by itself, so that an index serves it.
        filters.append(Analysis.flagged == false())
    if listing.status == "done":
        # Nearly all are done. Asked plainly, SQLite would walk them all and pass over a better index.
        filters.append(Analysis.status.not_in([other for other in get_args(Status) if other != "done"]))
    elif listing.status is not None:
        filters.append(Analysis.status == listing.status)
    filters.append(
        Analysis.account_number.is_(None) if listing.shadow else Analysis.account_number.is_not(None)
    )
    if listing.accession is not None:
        filters.append(_of(select(Case.number).join(Accession).filter_by(identifier=listing.accession)))
    if listing.case_id is not None:
        filters.append(_of(select(Case.number).filter_by(id=listing.case_id)))
    if listing.barcode is not None:
        filters.append(_of(select(Slide.case_number).filter_by(barcode=listing.barcode)))
    if listing.slide_sha256 is not None:
        filters.append(_of(select(Slide.case_number).filter_by(sha256=listing.slide_sha256)))
    with database.transaction() as session:
        visible, options = visible_to(caller, Analysis), loaded_for(caller.role)
        rows, cursor = newest_first(session, Analysis, listing, visible, *filters, options=options)
        items = [shown(row, caller) for row in rows]
        with_result = [item.id for item in items if item.verdict or item.signed]
        note_listing(session, caller, "analysis.listed", with_result)
    return schemas.AnalysisPage(items=items, next_cursor=cursor)


def _of(cases: Select[int]) -> ColumnElement[bool]:
    # By the analyses' own numbers. By their cases', SQLite would rather walk the whole account in order.
    inner = aliased(Analysis)
    return Analysis.number.in_(select(inner.number).where(inner.case_number.in_(cases)))
