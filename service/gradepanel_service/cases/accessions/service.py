"""Finding accessions, and changing how many cases one expects."""

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import audit_listing, audit_view
from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.cases.accessions import schemas
from gradepanel_service.cases.accessions.views import accession_view
from gradepanel_service.cases.rules.conditions import looks_flagged_to
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.paging import newest_first
from gradepanel_service.infra.problems import not_found
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Accession, AccessionStatus, Case
from gradepanel_service.infra.tables.reviews import UNSIGNED, Review


def get_accession(database: Database, caller: Account, accession_id: str) -> schemas.Accession:
    with database.transaction() as session:
        rolled = accession_view(session, load_accession(session, caller, accession_id), caller)
        audit_view(session, caller, "accession.viewed", accession_id)
        return rolled


def list_accessions(
    database: Database, caller: Account, listing: schemas.AccessionListing
) -> schemas.AccessionPage:
    asked = (Accession.identifier, listing.accession), (Accession.issuer, listing.accession_issuer)
    filters = [column == value for column, value in asked if value is not None]
    if listing.status is not None:
        filters.append(_has_status(caller, listing.status))
    with database.transaction() as session:
        rows, cursor = newest_first(session, Accession, listing, visible_to(caller, Accession), *filters)
        items = [accession_view(session, row, caller) for row in rows]
        audit_listing(session, caller, "accession.listed", [item.id for item in items])
    return schemas.AccessionPage(items=items, next_cursor=cursor)


def _has_status(caller: Account, status: AccessionStatus) -> ColumnElement[bool]:
    """The stored status is the LIS's. To a blind reader a cleared case may look flagged, and keep it open."""
    if caller.role != "pathologist":
        return Accession.status == status
    # A value for each case, so that the planner starts from the accession and not from all open reviews.
    unsettled = select(Review.state.in_(UNSIGNED) & looks_flagged_to(caller)).filter(
        Review.case_number == Case.number
    )
    looks_flagged = exists().where(
        Case.accession_number == Accession.number, unsettled.correlate(Case).scalar_subquery()
    )
    complete = (Accession.status == "complete") & ~looks_flagged.correlate(Accession)
    return complete if status == "complete" else ~complete


def load_accession(session: Session, caller: Account, accession_id: str) -> Accession:
    row = session.scalar(select(Accession).where(visible_to(caller, Accession), Accession.id == accession_id))
    if row is None:
        raise not_found("accession, or it is another account's")
    return row
