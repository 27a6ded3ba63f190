"""Finding the accession that a LIS's link means. A LIS knows its own numbers, and none of our ids."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select

from gradepanel_service.infra.database import Database
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Accession, Case
from gradepanel_service.infra.text import LookupKey
from gradepanel_service.web.pages import FormQuery


class Link(FormQuery):
    accession: LookupKey
    issuer: LookupKey | None = None


class Candidate(NamedTuple):
    id: str
    issuer: str
    sender: str
    created_at: datetime
    cases: int


def candidates_for(database: Database, link: Link) -> list[Candidate]:
    """List the accessions with exactly this number, from any issuer. A near match may be another patient."""
    query = (
        select(Accession.id, Accession.issuer, Account.name, Accession.created_at, func.count())
        .join(Accession.account)
        .join(Case, Case.accession_number == Accession.number)
        .where(Accession.identifier == link.accession)
        .group_by(Accession.number, Account.number)
        .order_by(Accession.number.desc())
    )
    with database.reading() as session:
        return [Candidate(*row) for row in session.execute(query)]
