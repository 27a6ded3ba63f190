"""An analysis in a worker's hands. A job runs at least once, so each step is safe to repeat."""

import logging
from collections.abc import Collection

from sqlalchemy import Select, select, update

from gradepanel_service.cases.lifecycle import announce, queue_shadow
from gradepanel_service.grading.messages import Failure, Graded, Order, Progress, view_request
from gradepanel_service.infra import tallies
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.file_store import FileStore
from gradepanel_service.infra.job_queue import JobQueue
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.cases import UNFINISHED, Analysis
from gradepanel_service.monitoring import drift
from gradepanel_service.monitoring.outcomes import increments_for
from gradepanel_service.registry.deployments import deployment_of, store_task

STOPPED = Failure(code="model_stopped", message="An operator has stopped the model. Rerun it under another.")

log = logging.getLogger(__name__)


def start(database: Database, store: FileStore, analysis_id: str, worker_id: str) -> Order | Failure | None:
    """Mark the analysis as running and say what is to be graded, unless it has already finished."""
    with database.writing() as session:
        if (analysis := session.scalar(_unfinished(analysis_id))) is None:
            return None
        analysis.status, analysis.worker_id, analysis.started_at = "running", worker_id, now()
        analysis.progress = None
        if (deployment := deployment_of(session, analysis.model)).stopped:
            return STOPPED
        return Order(
            model=analysis.shadow_folder or deployment.live_folder,
            slides=tuple(store.locate(slide) for slide in analysis.slides),
            view=view_request(analysis.samples, analysis.panel),
        )


def still_wanted(database: Database, analysis_id: str, progress: Progress | None) -> bool:
    """Also stores any new progress."""
    with database.transaction() as session:
        if progress is not None:
            running = update(Analysis).filter_by(id=analysis_id, status="running")
            session.execute(running.values(progress=progress.model_dump()))
        return session.scalar(select(Analysis.status).filter_by(id=analysis_id)) in UNFINISHED


def finish(
    database: Database,
    queue: JobQueue,
    analysis_id: str,
    result: Graded | Failure,
    worker_id: str | None = None,
) -> bool:
    """Store the result, count it and announce it. The first result stands, and any later one is dropped.

    False if the analysis is still open, because this is a failure and `worker_id` has been taken over from.
    """
    with database.writing() as session:
        if (analysis := session.scalar(_unfinished(analysis_id))) is None:
            return True
        if isinstance(result, Failure) and worker_id not in (None, analysis.worker_id):
            # A worker that was frozen wakes up past its time limit, when another has its job.
            return False
        if (deployment := deployment_of(session, analysis.model)).stopped:
            result = STOPPED
        if isinstance(result, Graded):
            verdict, analysis.task_sha256 = result.verdict, store_task(session, result.task)
            analysis.status, analysis.verdict = "done", verdict.model_dump(mode="json")
            analysis.flagged, analysis.grade = verdict.flagged, verdict.grade
            analysis.model_version, analysis.device = verdict.model.version, result.device
            if verdict.flagged and analysis.shadow_of is None:
                # Now, since a rerun may be waiting in its place, and the case have other slides by its end.
                review = analysis.case.review
                review.held_panel_size = max(review.held_panel_size, result.task.panel_size)
        else:
            analysis.status, analysis.error = "failed", result.model_dump()
        analysis.finished_at, analysis.progress = now(), None
        announce(session, analysis)
        if analysis.shadow_of is None:
            queue_shadow(session, queue, analysis, deployment)
            queued_s = ((analysis.started_at or now()) - analysis.created_at).total_seconds()
            tallies.add(session, increments_for(analysis.model, result, queued_s))
            if isinstance(result, Graded):
                drift.record_verdict(session, result.verdict)
    if isinstance(result, Graded):
        log.info("Analysis %s is done", analysis_id)
    else:
        log.warning("Analysis %s failed (%s): %s", analysis_id, result.code, result.message)
    return True


def requeue_running(database: Database, worker_ids: Collection[str]) -> None:
    """For the analyses that these workers will not finish."""
    with database.writing() as session:
        session.execute(
            update(Analysis)
            .where(Analysis.status == "running", Analysis.worker_id.in_(worker_ids))
            .values(status="queued", worker_id=None, started_at=None)
        )


def _unfinished(analysis_id: str) -> Select[Analysis]:
    return select(Analysis).where(Analysis.id == analysis_id, Analysis.status.in_(UNFINISHED))
