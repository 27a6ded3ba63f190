"""Recording what a meeting decided about a case that its panel split on."""

from gradepanel_service.audit.writing import write_audit
from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.problems import Problem
from gradepanel_service.reviews import schemas
from gradepanel_service.reviews.acting import acting_on, answer_columns, require_unsigned, require_version
from gradepanel_service.reviews.blinding import require_sight
from gradepanel_service.reviews.consensus import Vote
from gradepanel_service.reviews.requests import NewMeeting
from gradepanel_service.reviews.showing import in_full
from gradepanel_service.reviews.standing import outcome_of, restate
from gradepanel_service.reviews.tables import Meeting


def record_meeting(service: Service, caller: Account, case_id: str, held: NewMeeting) -> schemas.Review:
    """Until the case is signed, a later record takes the place of an earlier one. Both are kept."""
    with acting_on(service, case_id) as (session, analysis):
        review = analysis.case.review
        require_sight(caller, analysis.case)
        require_version(review, held.version)
        require_unsigned(review)
        outcome = outcome_of(review, analysis.task.task)
        if review.state not in ("meeting", "ready") or (outcome and outcome.basis != "meeting"):
            detail = "A meeting decides only a case that its quorum has read without reaching consensus."
            raise Problem(409, "no_meeting_due", detail)
        columns = answer_columns(analysis, caller, Vote(held.grade, held.outside), held.comment)
        review.meetings.append(meeting := Meeting(**columns, attendees=list(dict.fromkeys(held.attendees))))
        restate(session, analysis.case)
        write_audit(session, caller, "review.meeting_recorded", case_id, meeting=meeting.id)
        return in_full(session, analysis, caller)
