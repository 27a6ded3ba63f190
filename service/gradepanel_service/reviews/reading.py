"""Looking at a case's review, or at those of an accession."""

from gradepanel_service.audit.writing import note_view
from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.reviews import schemas
from gradepanel_service.reviews.acting import acting_on, has_old_quorum
from gradepanel_service.reviews.finding import analyses_of_accession, analysis_of
from gradepanel_service.reviews.showing import in_full, together


def find(service: Service, caller: Account, case_id: str) -> schemas.Review:
    with service.database.transaction() as session:
        analysis = analysis_of(session, case_id)
        if not has_old_quorum(service, analysis.case.review):
            return in_full(session, analysis, caller)
    with acting_on(service, case_id) as (session, analysis):
        return in_full(session, analysis, caller)


def of_accession(service: Service, caller: Account, accession_id: str) -> schemas.AccessionReview:
    with service.database.transaction() as session:
        shown = together(analyses_of_accession(session, accession_id), caller)
        note_view(session, caller, "review.accession_viewed", accession_id)
        return shown
