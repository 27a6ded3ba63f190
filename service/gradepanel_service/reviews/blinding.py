"""Who may see a case's grades, and what its flag may tell. Each rule is here for rows and for queries."""

from sqlalchemy import ColumnElement, exists, false, select
from sqlalchemy.orm import Session, aliased

from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.keys.tables import Account
from gradepanel_service.models.tables import StoredTask
from gradepanel_service.problems import Problem
from gradepanel_service.reviews.tables import Reveal, Review
from gradepanel_service.slides.tables import Case, Slide


def is_blind(caller: Account, case: Case) -> bool:
    """A pathologist is, until their own first read or an early reveal."""
    return caller.role == "pathologist" and all(
        reveal.account_number != caller.number for reveal in case.review.reveals
    )


def require_sight(caller: Account, case: Case) -> None:
    """For what has nothing left to show once its grades are taken out."""
    if is_blind(caller, case):
        raise Problem(403, "blind", "Your first read of this case is blind. Commit it, and then ask again.")


def has_seen_grades(session: Session, reader: Account, case: Case) -> bool:
    """Of this case, or of another that holds one of its slides. If so, a read of it is not a blind one.

    The reader may be blind to the case all the same, since its colleagues' reads are its own.
    """
    hashes = [slide.sha256 for slide in case.slides if slide.graded]
    holders = select(Slide.case_number).where(Slide.sha256.in_(hashes), Slide.graded)
    seen = select(Reveal.number).join(Review).where(Reveal.account_number == reader.number)
    of_slides = seen.where(Review.case_number.in_(holders)).limit(1)
    return not is_blind(reader, case) or session.scalar(of_slides) is not None


def needs_quorum(analysis: Analysis) -> bool:
    """No verdict clears it, or it is in the audit sample. A shadow's flag stays its model's own."""
    return analysis.flagged or (analysis.shadow_of is None and analysis.case.review.audit_sample)


def flag_tells_grade(analysis: Analysis) -> bool:
    """Where some grades are always flagged, a cleared case is known to have none of them."""
    return bool(analysis.task.task.always_flagged)


def flagged_for(caller: Account, analysis: Analysis) -> bool:
    return needs_quorum(analysis) or (is_blind(caller, analysis.case) and flag_tells_grade(analysis))


# The same rules, for a query that has `Analysis` in it. They need no join, and disturb none.


def is_blind_sql(caller: Account) -> ColumnElement[bool]:
    if caller.role != "pathologist":
        return false()
    review, reveal = aliased(Review), aliased(Reveal)
    return ~exists().where(
        review.case_number == Analysis.case_number,
        reveal.review_number == review.number,
        reveal.account_number == caller.number,
    ).correlate(Analysis)


def needs_quorum_sql() -> ColumnElement[bool]:
    review = aliased(Review)
    drawn = exists().where(review.case_number == Analysis.case_number, review.audit_sample)
    return Analysis.flagged | (Analysis.account_number.is_not(None) & drawn.correlate(Analysis))


def flag_tells_grade_sql() -> ColumnElement[bool]:
    task = aliased(StoredTask)
    first = task.definition["always_flagged", 0].as_string()
    return Analysis.task_sha256.in_(select(task.sha256).where(first.is_not(None)))


def flagged_for_sql(caller: Account) -> ColumnElement[bool]:
    return needs_quorum_sql() | (is_blind_sql(caller) & flag_tells_grade_sql())
