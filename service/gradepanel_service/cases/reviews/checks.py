"""The checks that come before a change to a case."""

from typing import Any

from gradepanel_service.cases.rules.votes import Vote
from gradepanel_service.infra.problems import Problem, invalid
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Analysis, Case
from gradepanel_service.infra.tables.reviews import SIGNED, Review


def require_not_withdrawn(case: Case) -> None:
    if case.withdrawn_at is not None:
        raise Problem(409, "withdrawn", "The case was withdrawn. Submit its slides as a new case.")


def require_not_closed(review: Review) -> None:
    require_not_withdrawn(review.case)
    if review.state == "closed":
        raise Problem(409, "nothing_to_read", "The case's slides are erased, or of other stains.")


def require_unsigned(review: Review) -> None:
    require_not_closed(review)
    if review.state in SIGNED:
        raise Problem(409, "signed", "The case is already signed. To change its result, amend it.")


def require_version(review: Review, version: int | None) -> None:
    if version != review.version:
        raise Problem(409, "stale", "The case has changed since you saw it. Look at it again first.")


def answer_columns(analysis: Analysis, caller: Account, answer: Vote, comment: str) -> dict[str, Any]:
    """Check the grade, and give the columns that a read, a meeting and a signature have in common."""
    task = analysis.task.task
    if answer.grade not in (None, *task.classes):
        raise invalid(f"grade: Should be one of {', '.join(task.classes)}.")
    return answer._asdict() | {
        "account_number": caller.number,
        "task_name": task.name,
        "slide_ids": analysis.case.graded_slide_ids,
        "comment": comment,
    }
