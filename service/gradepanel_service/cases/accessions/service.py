"""Finding accessions, among those that an account may see."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel_service.auth.audit_log import audit_listing, audit_view
from gradepanel_service.auth.permissions import visible_to
from gradepanel_service.cases.accessions import schemas
from gradepanel_service.cases.accessions.views import accession_view
from gradepanel_service.cases.rules.completeness import is_complete_for
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.paging import newest_first
from gradepanel_service.infra.problems import not_found
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Accession


def get_accession(database: Database, caller: Account, accession_id: str) -> schemas.Accession:
    with database.reading() as session:
        view = accession_view(session, load_accession(session, caller, accession_id), caller)
        audit_view(session, caller, "accession.viewed", accession_id)
        return view


def list_accessions(
    database: Database, caller: Account, listing: schemas.AccessionListing
) -> schemas.AccessionPage:
    asked = (Accession.identifier, listing.accession), (Accession.issuer, listing.accession_issuer)
    filters = [column == value for column, value in asked if value is not None]
    if listing.status is not None:
        complete = is_complete_for(caller)
        filters.append(complete if listing.status == "complete" else ~complete)
    with database.reading() as session:
        rows, cursor = newest_first(session, Accession, listing, visible_to(caller, Accession), *filters)
        items = [accession_view(session, row, caller) for row in rows]
        audit_listing(session, caller, "accession.listed", [item.id for item in items])
    return schemas.AccessionPage(items=items, next_cursor=cursor)


def load_accession(session: Session, caller: Account, accession_id: str) -> Accession:
    row = session.scalar(select(Accession).where(visible_to(caller, Accession), Accession.id == accession_id))
    if row is None:
        raise not_found("accession, or it is another account's")
    return row
