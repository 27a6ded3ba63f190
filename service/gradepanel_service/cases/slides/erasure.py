"""Erasing a slide with all that was derived from it."""

from sqlalchemy import delete, select

from gradepanel_service.auth.audit_log import write_audit
from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.cases import lifecycle
from gradepanel_service.cases.locks import lock_cases, lock_slides
from gradepanel_service.cases.slides.discards import delete_discarded, discard
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.problems import not_found
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Case, IdempotencyKey, Slide


def erase_slide(context: Context, caller: Account, slide_id: str) -> None:
    """Erase every submission of the same bytes, as far as the caller may see them."""
    visible = visible_to(caller, Case)
    with context.database.writing() as session:
        sha256 = session.scalar(select(Slide.sha256).join(Case).where(visible, Slide.id == slide_id))
        if sha256 is None:
            raise not_found("slide, or it is another account's")
        holders = visible, Case.number.in_(select(Slide.case_number).filter_by(sha256=sha256))
        lock_slides(session, [sha256])
        lock_cases(session, *holders)
        for case in session.scalars(select(Case).where(*holders)).all():
            (slide,) = [slide for slide in case.slides if slide.sha256 == sha256]
            discard(session, case, slide)
            erased = lifecycle.erase_slide(session, case, slide)
            write_audit(session, caller, "slide.erased", slide.id, analyses=[each.id for each in erased])
            # Keys and requests hold identifiers, which are few enough to be found again by hashing guesses.
            numbers = [analysis.number for analysis in case.analyses]
            session.execute(delete(IdempotencyKey).where(IdempotencyKey.analysis_number.in_(numbers)))
    delete_discarded(context.database, context.store)
