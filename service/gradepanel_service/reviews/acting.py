"""What every act on a case shares: the turn, and the checks before it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy.orm import Session

from gradepanel_service.analyses.cases import require_standing
from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.problems import Problem, invalid
from gradepanel_service.reviews.consensus import Vote
from gradepanel_service.reviews.finding import analysis_of
from gradepanel_service.reviews.standing import OPEN, graded_slide_ids, restate
from gradepanel_service.reviews.tables import Review


@contextmanager
def acting_on(service: Service, case_id: str) -> Iterator[tuple[Session, Analysis]]:
    """Nobody else changes anything until the block ends, so what it checks still holds when it commits."""
    with service.database.writing() as session:
        analysis = analysis_of(session, case_id)
        adopt_quorum(service, session, analysis.case.review)
        yield session, analysis


def has_old_quorum(service: Service, review: Review) -> bool:
    return review.state in OPEN and review.quorum != service.settings.quorum


def adopt_quorum(service: Service, session: Session, review: Review) -> None:
    """Otherwise a case would wait for good on more readers than the site has."""
    if has_old_quorum(service, review):
        review.quorum = service.settings.quorum
        restate(session, review.case)


def require_not_closed(review: Review) -> None:
    require_standing(review.case)
    if review.state == "closed":
        raise Problem(409, "nothing_to_read", "The case's slides are erased, or of other stains.")


def require_unsigned(review: Review) -> None:
    require_not_closed(review)
    if review.state == "signed":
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
