"""When a case gains slides, no analysis of fewer may clear it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel_service.analyses.announcing import announce
from gradepanel_service.analyses.tables import UNFINISHED, Analysis
from gradepanel_service.database.base import now
from gradepanel_service.events.writing import erase_payloads
from gradepanel_service.reviews.blinding import ANY_LIS, flagged_for


def supersede_earlier(session: Session, latest: Analysis) -> None:
    earlier = select(Analysis).where(Analysis.case_number == latest.case_number, Analysis.id != latest.id)
    for analysis in session.scalars(earlier.order_by(Analysis.number)).all():
        looked_cleared, analysis.flagged = not flagged_for(ANY_LIS, analysis), True
        if analysis.status in UNFINISHED:
            analysis.status, analysis.finished_at = "cancelled", now()
            announce(session, analysis)
        elif looked_cleared:
            # A webhook that is still being retried would say cleared after the later result.
            erase_payloads(session, [analysis.id])
            announce(session, analysis, "superseded")
