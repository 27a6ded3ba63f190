"""A version in shadow grades the same cases as the live one, after all other work, and tells no LIS."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.database.base import new_id
from gradepanel_service.jobs.queue import JobQueue
from gradepanel_service.models.schemas import ShadowComparison
from gradepanel_service.models.tables import Deployment


def cast_shadow(session: Session, queue: JobQueue, live: Analysis, deployment: Deployment) -> None:
    if deployment.shadow_folder is None or live.status != "done":
        return
    same = {name: getattr(live, name) for name in ("case_number", "slide_ids", "model", "task_sha256")}
    shadow = Analysis(
        **same,
        id=new_id(),
        shadow_of=live.id,
        shadow_folder=deployment.shadow_folder,
        priority="routine",
        status="queued",
        flagged=True,
    )
    session.add(shadow)
    queue.enqueue(session, shadow.id, "shadow")


def compare(session: Session, shadow_folder: str) -> ShadowComparison:
    live, done = aliased(Analysis), Analysis.status == "done"
    conditions = {
        "compared": done,
        "failed": Analysis.status == "failed",
        "same_grade": done & Analysis.grade.is_not_distinct_from(live.grade),
        "newly_cleared": done & live.flagged & ~Analysis.flagged,
        "newly_flagged": done & ~live.flagged & Analysis.flagged,
    }
    counts = select(*(func.count().filter(condition) for condition in conditions.values()))
    pairs = counts.select_from(Analysis).join(live, live.id == Analysis.shadow_of)
    row = session.execute(pairs.where(Analysis.shadow_folder == shadow_folder)).one()
    return ShadowComparison(**dict(zip(conditions, row, strict=True)))
