"""A slide counts once in an accession, and belongs to one patient."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel_service.problems import Problem
from gradepanel_service.slides.tables import Case, Slide


def require_no_duplicate(session: Session, case: Case, slides: Sequence[Slide]) -> None:
    """For slides that have just been flushed into `case`. A withdrawn case stands in nobody's way."""
    others = (
        select(Case.id)
        .join(Slide)
        .where(Case.account_number == case.account_number, Case.number != case.number)
        .where(Case.withdrawn_at.is_(None))
        .limit(1)
    )
    for slide in slides:
        holders = others.where(Slide.sha256 == slide.sha256)
        if case.patient_key is not None and (
            other := session.scalar(holders.where(Case.patient_key != case.patient_key))
        ):
            detail = (
                f"patient_key: Case {other} holds this slide for another patient. "
                "Send this patient's own slide, or withdraw that case if it is wrong."
            )
            raise Problem(409, "identifier_mismatch", detail)
        if case.accession_number is None or not slide.graded:
            continue
        counted = holders.where(Case.accession_number == case.accession_number, Slide.graded)
        if other := session.scalar(counted.where(Slide.region_sha256 == slide.region_sha256)):
            detail = (
                f"Case {other} of this accession already holds this slide. "
                "Rerun that case to grade it again, or withdraw it if it is wrong."
            )
            raise Problem(409, "duplicate_slide", detail)
