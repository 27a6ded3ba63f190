"""Where an analysis stands as a report. Every format and every rule takes it from here."""

from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel.tasks.task import Task
from gradepanel_service.analyses.tables import UNFINISHED, Analysis
from gradepanel_service.reviews.tables import Signature

ReportState = Literal["waiting", "preliminary", "final", "amended", "withdrawn", "no_result"]


def report_state(analysis: Analysis) -> ReportState:
    """Only a pathologist's signature can make a report final or amended, never a model."""
    if analysis.case.withdrawn_at is not None or analysis.status == "erased":
        return "withdrawn"
    if signature := signature_on(analysis):
        return "amended" if signature.revision > 1 else "final"
    if analysis.status in UNFINISHED:
        return "waiting"
    return "preliminary" if analysis.status == "done" else "no_result"


def signature_on(analysis: Analysis) -> Signature | None:
    """The latest for just its slides. A rerun has it too, or a model's grade would replace a signed one."""
    if analysis.shadow_of is not None or analysis.case.withdrawn_at is not None or not analysis.slide_ids:
        return None
    current = analysis.case.current_analysis_id == analysis.id
    for signature in reversed(analysis.case.review.signatures):
        # What an erased revision had replaced must not stand for the case again.
        if not signature.slide_ids and (current or signature.created_at < analysis.created_at):
            return None
        if set(signature.slide_ids) == set(analysis.slide_ids):
            return signature
    return None


def reported_task(session: Session, analysis: Analysis) -> Task:
    """The task of the grade that it reports. A rerun may have another than the signed result."""
    if (signature := signature_on(analysis)) and signature.analysis_id != analysis.id:
        analysis = session.scalars(select(Analysis).filter_by(id=signature.analysis_id)).one()
    return analysis.task.task
