"""What every act on a case shares: the turn, and the checks before it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy.orm import Session

from gradepanel_service.cases.lifecycle import require_not_withdrawn
from gradepanel_service.cases.reviews.queries import load_case
from gradepanel_service.cases.rules.votes import Vote, graded_slide_ids
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.problems import Problem, invalid
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Analysis
from gradepanel_service.infra.tables.reviews import SIGNED, Review


@contextmanager
def acting_on(context: Context, case_id: str) -> Iterator[tuple[Session, Analysis]]:
    """Nobody else changes anything until the block ends, so what it checks still holds when it commits."""
    with context.database.writing() as session:
        yield session, load_case(session, case_id)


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
    """What a read, a meeting and a signature have in common."""
    task = analysis.task.task
    if answer.grade not in (None, *task.classes):
        raise invalid(f"grade: Should be one of {', '.join(task.classes)}.")
    return answer._asdict() | {
        "account_number": caller.number,
        "task_name": task.name,
        "slide_ids": graded_slide_ids(analysis.case),
        "comment": comment,
    }
