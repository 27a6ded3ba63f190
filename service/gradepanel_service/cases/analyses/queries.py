"""Loading an analysis with all that its view needs."""

from functools import lru_cache

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session, joinedload
from sqlalchemy.orm.interfaces import ORMOption

from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.infra.problems import not_found
from gradepanel_service.infra.tables.accounts import Account, Role
from gradepanel_service.infra.tables.cases import Analysis, Case
from gradepanel_service.infra.tables.reviews import Review, Signature


@lru_cache(1024)
def _by_id(account_number: int, role: Role) -> Select[Analysis]:
    """Kept, since polling clients would otherwise spend more on building this query than on running it."""
    visible = visible_to(Account(number=account_number, role=role), Analysis)
    with_slides = joinedload(Analysis.case).joinedload(Case.slides)
    return (
        select(Analysis)
        .where(visible, Analysis.id == bindparam("id"))
        .options(with_slides, *eager_loads(role))
    )


def load_analysis(session: Session, caller: Account, analysis_id: str) -> Analysis:
    row = session.scalars(_by_id(caller.number, caller.role), {"id": analysis_id}).unique().one_or_none()
    if row is None:
        raise not_found("analysis, or it is another account's")
    return row


def eager_loads(role: Role) -> list[ORMOption]:
    """For a query of analyses that will be shown, so that none takes queries of its own."""
    review = joinedload(Analysis.case).joinedload(Case.review)
    reveals = [review.selectinload(Review.reveals)] if role == "pathologist" else []
    # An inner join would be nested, which SQLite answers by reading every signature.
    return [review.joinedload(Review.signatures).joinedload(Signature.account, innerjoin=False), *reveals]
