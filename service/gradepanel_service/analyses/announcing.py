"""Telling a case's owner of a change."""

from sqlalchemy.orm import Session

from gradepanel_service.accessions.rollup import settle
from gradepanel_service.analyses.showing import shown
from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.events.writing import write_event
from gradepanel_service.reviews.standing import restate


def announce(session: Session, analysis: Analysis, change: str | None = None) -> None:
    """Write the analysis's event, named by default after its status, and any that its accession is due."""
    if analysis.shadow_of is not None:
        return
    restate(session, analysis.case)
    owner, kind = analysis.case.account, f"analysis.{change or analysis.status}"
    write_event(session, owner.number, kind, analysis.id, shown(analysis, owner).summary())
    if analysis.case.accession is not None:
        settle(session, analysis.case.accession)
