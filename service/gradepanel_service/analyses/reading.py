"""Finding analyses, among those that an account may see."""

import asyncio
from time import monotonic

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import ColumnElement, select, true

from gradepanel_service.analyses import schemas
from gradepanel_service.analyses.tables import UNFINISHED, Analysis
from gradepanel_service.context import Service
from gradepanel_service.database.connection import Database
from gradepanel_service.keys.tables import Account
from gradepanel_service.problems import Problem, invalid
from gradepanel_service.slides.tables import Case, Slide


def find(database: Database, account: Account, analysis_id: str) -> schemas.Analysis:
    with database.transaction() as session:
        row = session.scalar(select(Analysis).where(_visible_to(account), Analysis.id == analysis_id))
        if row is None:
            raise Problem(404, "not_found", "There is no such analysis, or it is another account's.")
        return schemas.Analysis.of(row)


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


def page(database: Database, account: Account, listing: schemas.Listing) -> schemas.Page:
    own_columns = listing.model_dump(include={"status", "flagged", "model"}, exclude_none=True)
    query = select(Analysis).where(_visible_to(account)).filter_by(**own_columns)
    if listing.accession is not None:
        cases = select(Case.number).where(Case.accession == listing.accession.strip())
        query = query.where(Analysis.case_number.in_(cases))
    if listing.slide_sha256 is not None:
        cases = select(Slide.case_number).where(Slide.sha256 == listing.slide_sha256.lower())
        query = query.where(Analysis.case_number.in_(cases))
    with database.transaction() as session:
        if listing.cursor is not None:
            last = session.scalar(
                select(Analysis.number).where(_visible_to(account), Analysis.id == listing.cursor)
            )
            if last is None:
                raise invalid("cursor: Not the next_cursor of any page. Leave it out to start again.")
            query = query.where(Analysis.number < last)
        rows = session.scalars(query.order_by(Analysis.number.desc()).limit(listing.limit + 1)).all()
        items = [schemas.Analysis.of(row) for row in rows[: listing.limit]]
    return schemas.Page(items=items, next_cursor=items[-1].id if len(rows) > len(items) else None)


def _visible_to(account: Account) -> ColumnElement[bool]:
    return true() if account.role in ("pathologist", "admin") else Analysis.account_number == account.number
