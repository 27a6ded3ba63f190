"""Who may see a case's grades, and what its flag may tell. Each rule is here for rows and for queries."""

from sqlalchemy import ColumnElement, exists, false, select
from sqlalchemy.orm import Session, aliased

from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Analysis, Case, Slide
from gradepanel_service.infra.tables.models import StoredTask
from gradepanel_service.infra.tables.reviews import Reveal, Review

ANY_LIS = Account(role="lis")
"""Events say what a LIS may know, whoever submitted the case."""


def is_blind(caller: Account, case: Case) -> bool:
    """A pathologist is, until their own first read or an early reveal."""
    return caller.role == "pathologist" and all(
        reveal.account_number != caller.number for reveal in case.review.reveals
    )


def require_unblinded(caller: Account, case: Case) -> None:
    """For what has nothing left to show once its grades are taken out."""
    if is_blind(caller, case):
        raise Problem(403, "blind", "Your first read of this case is blind. Commit it, and then ask again.")


def is_held_back(analysis: Analysis) -> bool:
    """From the LIS, until the first read. A slide that can't be graded is told at once, for its rescan."""
    return analysis.withheld and analysis.grade is not None


def is_withheld(caller: Account, analysis: Analysis) -> bool:
    return is_held_back(analysis) if caller.role == "lis" else is_blind(caller, analysis.case)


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
    """No verdict clears it, it is in the audit sample, or a reader doubts it. A shadow has its own flag."""
    if analysis.flagged or analysis.shadow_of is not None:
        return analysis.flagged
    review, current = analysis.case.review, analysis.case.current_analysis_id == analysis.id
    return review.audit_sample or review.held_panel_size > 0 or (current and review.flagged)


def flag_tells_grade(analysis: Analysis) -> bool:
    """Where some grades are always flagged, a cleared case is known to have none of them."""
    return bool(analysis.task.task.always_flagged)


def flagged_for(caller: Account, analysis: Analysis) -> bool:
    """A blind reader gets the case's flag on its earlier analyses too, or they could tell its cause."""
    return (
        needs_quorum(analysis)
        or (is_blind(caller, analysis.case) and analysis.case.review.flagged)
        or (is_withheld(caller, analysis) and flag_tells_grade(analysis))
    )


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


def flag_tells_grade_sql() -> ColumnElement[bool]:
    task = aliased(StoredTask)
    first = task.definition["always_flagged", 0].as_string()
    return Analysis.task_sha256.in_(select(task.sha256).where(first.is_not(None)))


def flagged_for_sql(caller: Account) -> ColumnElement[bool]:
    review, case, blind = aliased(Review), aliased(Case), is_blind_sql(caller)
    current = exists().where(case.number == Analysis.case_number, case.current_analysis_id == Analysis.id)
    by_review = exists().where(
        review.case_number == Analysis.case_number,
        review.audit_sample
        | (review.held_panel_size > 0)
        | (review.flagged & (blind | current.correlate(Analysis))),
    )
    withheld = Analysis.withheld if caller.role == "lis" else blind
    raised = by_review.correlate(Analysis) | (withheld & flag_tells_grade_sql())
    return Analysis.flagged | (Analysis.account_number.is_not(None) & raised)
