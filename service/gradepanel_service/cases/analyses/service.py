"""Finding analyses, among those that an account may see."""

import asyncio
from time import monotonic
from typing import get_args

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import ColumnElement, Select, false, select
from sqlalchemy.orm import aliased

from gradepanel_service.auth.audit_log import audit_listing
from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.cases.analyses import schemas
from gradepanel_service.cases.analyses.queries import eager_loads, load_analysis
from gradepanel_service.cases.analyses.schemas import Listing
from gradepanel_service.cases.analyses.views import analysis_view, audited_view
from gradepanel_service.cases.rules.blinding import flagged_for_sql
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.paging import newest_first
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import UNFINISHED, Accession, Analysis, Case, Slide, Status


def get_analysis(database: Database, caller: Account, analysis_id: str) -> schemas.Analysis:
    with database.transaction() as session:
        return audited_view(session, caller, load_analysis(session, caller, analysis_id), "analysis.viewed")


async def wait_until_finished(
    context: Context, account: Account, analysis: schemas.Analysis, seconds: float
) -> schemas.Analysis:
    """The analysis once it has finished, or as it stands when the time is up or the server stops."""
    began = monotonic()
    while analysis.status in UNFINISHED and not context.stopping.is_set():
        waited = monotonic() - began
        if waited >= seconds:
            break
        # Any process may finish it, so the database is asked: often at first, and seldom during a long slide.
        await asyncio.sleep(min(0.05 + waited / 50, 0.5, seconds - waited))
        analysis = await run_in_threadpool(get_analysis, context.database, account, analysis.id)
    return analysis


def list_analyses(database: Database, caller: Account, listing: Listing) -> schemas.AnalysisPage:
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
        visible, options = visible_to(caller, Analysis), eager_loads(caller.role)
        rows, cursor = newest_first(session, Analysis, listing, visible, *filters, options=options)
        items = [analysis_view(row, caller) for row in rows]
        with_result = [item.id for item in items if item.verdict or item.signed]
        audit_listing(session, caller, "analysis.listed", with_result)
    return schemas.AnalysisPage(items=items, next_cursor=cursor)


def _of(cases: Select[int]) -> ColumnElement[bool]:
    # By the analyses' own numbers. By their cases', SQLite would rather walk the whole account in order.
    inner = aliased(Analysis)
    return Analysis.number.in_(select(inner.number).where(inner.case_number.in_(cases)))
