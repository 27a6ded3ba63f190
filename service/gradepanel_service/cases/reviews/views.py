"""What a caller may see of a review. The API and the pages all start here."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import audit_view
from gradepanel_service.cases.analyses.schemas import SignedResult, Slide
from gradepanel_service.cases.analyses.views import audited_view
from gradepanel_service.cases.reviews import schemas
from gradepanel_service.cases.rules import votes
from gradepanel_service.cases.rules.blinding import is_blind
from gradepanel_service.cases.rules.flags import flag_for, flag_tells_grade
from gradepanel_service.cases.rules.signatures import late_doubts, standing_signature
from gradepanel_service.cases.rules.slide_warnings import findings_of, warnings_of
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Analysis
from gradepanel_service.infra.tables.reviews import (
    SIGNED,
    UNDER_REVIEW,
    Answered,
    Meeting,
    Read,
    Review,
)


def review_summary(analysis: Analysis, caller: Account) -> schemas.ReviewSummary:
    case, review, task = analysis.case, analysis.case.review, analysis.task.task
    blind = is_blind(caller, review)
    flagged = flag_for(caller, review, blind)
    # Only a cleared case is signed on one read, and here that would tell its grade.
    count_tells = blind and review.state in SIGNED and flag_tells_grade(analysis)
    needed = votes.quorum_of(review, task) if flagged else 1
    if review.state in SIGNED and not count_tells:
        # A rerun or a new setting may ask for more than it needed then.
        needed = min(needed, len(review.voters) or needed)
    outcome = votes.outcome_of(review, task) if review.state == "ready" and not blind else None
    holder = review.claim_holder
    return schemas.ReviewSummary(
        case_id=case.id,
        accession_id=case.accession.id if case.accession else None,
        accession=case.accession.identifier if case.accession else None,
        specimen=case.specimen,
        site=case.site,
        task=task.name,
        urgent=review.urgent,
        # `meeting` and `ready` would tell whether colleagues agree, and the version how much they have done.
        state="reading" if blind and review.state in UNDER_REVIEW else review.state,
        version=0 if blind else review.version,
        flagged=flagged,
        blind=blind,
        reads_given=0 if count_tells else len(review.voters),
        reads_needed=needed,
        read_by_you=caller.number in review.voters,
        asked_of_you=caller.number in review.asked,
        can_sign=outcome is not None and votes.took_part(review, outcome, caller),
        claim=schemas.Claim(
            reader=holder.name, own=holder.number == caller.number, until=review.claimed_until
        )
        if holder and review.claimed_until
        else None,
        result=None if blind else _result(review, outcome),
        created_at=case.created_at,
    )


def review_view(session: Session, analysis: Analysis, caller: Account) -> schemas.Review:
    """Return a review in full, as the caller may see it. The view goes in the audit log."""
    case, review, task = analysis.case, analysis.case.review, analysis.task.task
    brief = review_summary(analysis, caller)
    # What was said of a withdrawn case may be of another patient.
    hidden = brief.blind or case.withdrawn_at is not None
    # Erasure empties a revision and leaves its number.
    signatures = [signature for signature in review.signatures if signature.slide_ids]
    doubted = review.state == "doubted" and not hidden
    audit_view(session, caller, "review.viewed", case.id)
    return schemas.Review(
        **dict(brief),
        scale=schemas.GradingScale.of(task),
        slides=[Slide.of(slide) for slide in case.slides],
        analysis=audited_view(session, caller, analysis, "analysis.viewed"),
        warnings=warnings_of(analysis),
        findings=findings_of(analysis),
        doubts=late_doubts(review, review.signatures[-1]) if doubted else [],
        reads=[] if hidden else [_read(read, caller) for read in review.reads],
        requests=_requests(review, caller, hidden),
        meetings=[] if hidden else [_meeting(meeting) for meeting in review.meetings],
        signatures=[] if hidden else [SignedResult.of(each) for each in signatures],
    )


def accession_review(analyses: Sequence[Analysis], caller: Account) -> schemas.AccessionReview:
    """Return the reviews of one accession's cases, or of a single case that has no accession."""
    first, accession = analyses[0].case, analyses[0].case.accession
    cases = [review_summary(analysis, caller) for analysis in analyses]
    return schemas.AccessionReview(
        accession_id=accession.id if accession else None,
        accession=accession.identifier if accession else None,
        accession_issuer=(accession.issuer or None) if accession else None,
        expected_cases=accession.expected_cases if accession else None,
        urgent=any(case.urgent and case.state != "closed" for case in cases),
        created_at=(accession or first).created_at,
        cases=cases,
    )


def _result(review: Review, outcome: votes.Outcome | None) -> schemas.Answer | None:
    if review.state in SIGNED and (signature := standing_signature(review)):
        return schemas.Answer(grade=signature.grade, outside=signature.outside)
    return outcome and schemas.Answer(**outcome.answer._asdict())


def _requests(review: Review, caller: Account, hidden: bool) -> list[schemas.ReadRequest]:
    """List the requests to read. A blind reader sees their own, since others' would tell of the doubt."""
    return [
        schemas.ReadRequest(
            asker=request.asker.name,
            colleague=request.colleague.name,
            note=None if hidden and request.asker_number != caller.number else request.note,
            answered=request.colleague_number in review.voters,
            created_at=request.created_at,
        )
        for request in review.requests
        if not hidden or caller.number in (request.asker_number, request.colleague_number)
    ]


def _answer_fields(row: Answered) -> dict[str, Any]:
    return {"grade": row.grade, "outside": row.outside, "comment": row.comment}


def _read(row: Read, caller: Account) -> schemas.Read:
    return schemas.Read(
        **_answer_fields(row),
        id=row.id,
        reader=row.account.name,
        own=row.account_number == caller.number,
        blind=row.blind,
        counts=row.counts,
        created_at=row.created_at,
    )


def _meeting(row: Meeting) -> schemas.Meeting:
    return schemas.Meeting(
        **_answer_fields(row),
        recorded_by=row.account.name,
        attendees=row.attendees,
        created_at=row.created_at,
    )
