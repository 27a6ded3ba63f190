"""An analysis's changes of state. A job runs at least once, so each is safe to repeat."""

import logging
from collections.abc import Collection

from sqlalchemy import Update, select, update

from gradepanel_service.analyses.schemas import view_request
from gradepanel_service.analyses.tables import UNFINISHED, Analysis
from gradepanel_service.database.base import now
from gradepanel_service.database.connection import Database
from gradepanel_service.grading.messages import Failure, Graded, Order, SlideOrder
from gradepanel_service.monitoring import tallies
from gradepanel_service.slides.store import SlideStore
from gradepanel_service.slides.tables import Slide

log = logging.getLogger(__name__)


def start(database: Database, store: SlideStore, analysis_id: str, worker_id: str) -> Order | None:
    """Mark the analysis as running and say what is to be graded, unless it has already finished."""
    with database.transaction() as session:
        change = _while_unfinished(analysis_id).values(
            status="running", worker_id=worker_id, started_at=now()
        )
        if session.scalar(change.returning(Analysis.number)) is None:
            return None
        analysis = session.scalars(select(Analysis).filter_by(id=analysis_id)).one()
        return Order(
            model=analysis.model,
            slides=tuple(slide_order(store, slide) for slide in analysis.case.slides),
            view=view_request(analysis.samples, analysis.panel),
        )


def finish(database: Database, analysis_id: str, result: Graded | Failure) -> None:
    """Store the result and count it. The first result stands, and any later one is dropped."""
    change = _while_unfinished(analysis_id).values(finished_at=now())
    if isinstance(result, Graded):
        change = change.values(
            status="done",
            verdict=result.verdict.model_dump(mode="json"),
            flagged=result.verdict.flagged,
            model_version=result.verdict.model.version,
            device=result.device,
        )
    else:
        change = change.values(status="failed", error=result.model_dump())
    with database.transaction() as session:
        changed = change.returning(Analysis.model, Analysis.created_at, Analysis.started_at)
        if (row := session.execute(changed).first()) is None:
            return
        queued_s = ((row.started_at or now()) - row.created_at).total_seconds()
        tallies.add(session, tallies.of_result(row.model, result, queued_s))
    if isinstance(result, Graded):
        log.info("Analysis %s is done", analysis_id)
    else:
        log.warning("Analysis %s failed (%s): %s", analysis_id, result.code, result.message)


def show_as_queued(database: Database, worker_ids: Collection[str]) -> None:
    """For the analyses that these workers will not finish."""
    with database.transaction() as session:
        session.execute(
            update(Analysis)
            .where(Analysis.status == "running", Analysis.worker_id.in_(worker_ids))
            .values(status="queued", worker_id=None, started_at=None)
        )


def _while_unfinished(analysis_id: str) -> Update:
    return update(Analysis).where(Analysis.id == analysis_id, Analysis.status.in_(UNFINISHED))


def slide_order(store: SlideStore, slide: Slide) -> SlideOrder:
    region = store.path(slide.region_sha256, slide.region_extension or "") if slide.region_sha256 else None
    return SlideOrder(
        path=store.path(slide.sha256, slide.extension),
        sha256=slide.sha256,
        mpp=slide.given_mpp,
        region=region,
        region_sha256=slide.region_sha256,
    )
