"""Bringing stored reviews in line with the site's quorum."""

from sqlalchemy import select, update

from gradepanel_service.cases import lifecycle
from gradepanel_service.cases.locks import QUORUM
from gradepanel_service.cases.reviews.queries import locked_case
from gradepanel_service.infra.database import Database, lock
from gradepanel_service.infra.tables.cases import Case
from gradepanel_service.infra.tables.reviews import UNSIGNED, Review


def adopt_quorum(database: Database, quorum: int | None) -> None:
    """Apply the site's quorum as the API starts, or a case could wait on more readers than the site has."""
    outdated = Review.quorum.is_distinct_from(quorum)
    with database.reading() as session:
        if session.scalar(select(Review.number).where(outdated).limit(1)) is None:
            return
    begun = select(Case.id).join(Case.review).where(outdated, Review.state.in_(UNSIGNED), Review.reads.any())
    # Through another server, a case may get its first read meanwhile.
    while True:
        with database.writing() as session:
            lock(session, QUORUM)
            if not (case_ids := session.scalars(begun).all()):
                session.execute(update(Review).where(outdated).values(quorum=quorum))
                return
        for case_id in case_ids:
            with locked_case(database, case_id) as (session, analysis):
                analysis.case.review.quorum = quorum
                lifecycle.advance_case(session, analysis.case)
