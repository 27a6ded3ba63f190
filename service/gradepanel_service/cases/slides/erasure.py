"""Erasing a slide with all that was derived from it."""

from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import write_audit
from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.cases.events import erase_payloads
from gradepanel_service.cases.lifecycle import analyses_of, announce, forget_answers, settle
from gradepanel_service.cases.slides.discards import delete_discarded, discard
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.problems import not_found
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.cases import Analysis, Case, IdempotencyKey, Slide


def erase_slide(context: Context, caller: Account, slide_id: str) -> None:
    """Every submission of the same bytes goes, as far as the caller may see them."""
    with context.database.writing() as session:
        visible = visible_to(caller, Case)
        sha256 = session.scalar(select(Slide.sha256).join(Case).where(visible, Slide.id == slide_id))
        if sha256 is None:
            raise not_found("slide, or it is another account's")
        holders = select(Slide.case_number).filter_by(sha256=sha256)
        for case in session.scalars(select(Case).where(visible, Case.number.in_(holders))).all():
            _erase_from(session, caller, case, sha256)
    delete_discarded(context.database, context.store)


def _erase_from(session: Session, caller: Account, case: Case, sha256: str) -> None:
    (slide,) = [slide for slide in case.slides if slide.sha256 == sha256]
    discard(session, case, slide)
    case.slides.remove(slide)
    forget_answers(case.review, slide.id)
    accession = case.accession
    if not case.slides:
        case.accession = case.specimen = case.site = case.patient_key = None
    of_case = analyses_of(session, case)
    _forget_idempotency_keys(session, of_case)
    derived = [analysis for analysis in of_case if slide.id in analysis.slide_ids]
    for analysis in derived:
        analysis.status, analysis.flagged, analysis.slide_ids = "erased", True, []
        analysis.verdict = analysis.grade = analysis.error = analysis.progress = None
        analysis.finished_at = analysis.finished_at or now()
    # The event of an earlier erasure still holds the case's identifiers.
    subjects = [analysis.id for analysis in (derived if case.slides else of_case)]
    erase_payloads(session, [*subjects, accession.id] if accession else subjects)
    write_audit(session, caller, "slide.erased", slide.id, analyses=[analysis.id for analysis in derived])
    for analysis in derived:
        announce(session, analysis)
    if accession is None:
        return
    if session.scalar(select(Case.number).filter_by(accession_number=accession.number).limit(1)):
        settle(session, accession)
    else:
        session.delete(accession)


def _forget_idempotency_keys(session: Session, analyses: Iterable[Analysis]) -> None:
    """Keys and requests hold identifiers, which are few enough to be found again by hashing guesses."""
    numbers = [analysis.number for analysis in analyses]
    session.execute(delete(IdempotencyKey).where(IdempotencyKey.analysis_number.in_(numbers)))
