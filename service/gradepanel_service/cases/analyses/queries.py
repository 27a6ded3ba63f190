"""Loading analyses with all that their views need."""

from functools import lru_cache

from sqlalchemy import ColumnElement, Select, bindparam, exists, select
from sqlalchemy.orm import Session, joinedload

from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.cases.analyses.schemas import Listing
from gradepanel_service.cases.rules.blinding import is_blind
from gradepanel_service.cases.rules.flags import flag_for
from gradepanel_service.infra.problems import not_found
from gradepanel_service.infra.tables.accounts import Account, Role
from gradepanel_service.infra.tables.cases import Accession, Analysis, Case, Slide
from gradepanel_service.infra.tables.reviews import Review, Signature

WITH_SIGNATURES = (
    joinedload(Analysis.case)
    .joinedload(Case.review)
    .joinedload(Review.signatures)
    .joinedload(Signature.account, innerjoin=False)  # A review may have no signature.
)


def load_analysis(session: Session, caller: Account, analysis_id: str) -> Analysis:
    row = session.scalars(_by_id(caller.number, caller.role), {"id": analysis_id}).unique().one_or_none()
    if row is None:
        raise not_found("analysis, or it is another account's")
    return row


def filters_of(caller: Account, listing: Listing) -> list[ColumnElement[bool]]:
    owner = Analysis.account_number
    filters: list[ColumnElement[bool]] = [owner.is_(None) if listing.shadow else owner.is_not(None)]
    for column, value in ((Analysis.model, listing.model), (Analysis.status, listing.status)):
        if value is not None:
            filters.append(column == value)
    if listing.flagged is not None:
        blind = exists().where(Review.case_number == Analysis.case_number, is_blind(caller, Review))
        flagged = flag_for(caller, Analysis, caller.role == "pathologist" and blind)
        filters.append(flagged if listing.flagged else ~flagged)
    of_cases = select(Analysis.number).join(Analysis.case).correlate(None)
    for analyses, identifier, value in (
        (of_cases, Case.id, listing.case_id),
        (of_cases.join(Case.accession), Accession.identifier, listing.accession),
        (of_cases.join(Case.slides), Slide.barcode, listing.barcode),
        (of_cases.join(Case.slides), Slide.sha256, listing.slide_sha256),
    ):
        if value is not None:
            filters.append(Analysis.number.in_(analyses.where(identifier == value)))
    return filters


@lru_cache(1024)
def _by_id(account_number: int, role: Role) -> Select[Analysis]:
    """Build the query once, since polling clients would spend more on building it than on running it."""
    visible = visible_to(Account(number=account_number, role=role), Analysis)
    with_slides = joinedload(Analysis.case).joinedload(Case.slides)
    return (
        select(Analysis).where(visible, Analysis.id == bindparam("id")).options(with_slides, WITH_SIGNATURES)
    )
