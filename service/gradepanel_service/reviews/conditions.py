"""How a review stands to one caller, for a query of `Review`."""

from sqlalchemy import ColumnElement, exists, false

from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.keys.tables import Account
from gradepanel_service.reviews.blinding import flag_tells_grade_sql
from gradepanel_service.reviews.standing import UNDER_REVIEW
from gradepanel_service.reviews.tables import Read, ReadRequest, Reveal, Review
from gradepanel_service.slides.tables import Case

# Adding 0 to an account keeps SQLite from walking all of a reader's rows for every review.


def blind_to(caller: Account) -> ColumnElement[bool]:
    if caller.role != "pathologist":
        return false()
    revealed = exists().where(Reveal.review_number == Review.number, Reveal.account_number == caller.number)
    return ~revealed.correlate(Review)


def read_by(caller: Account) -> ColumnElement[bool]:
    own = Read.account_number + 0 == caller.number
    return exists().where(Read.review_number == Review.number, own, Read.counts).correlate(Review)


def asked_of(caller: Account) -> ColumnElement[bool]:
    own = ReadRequest.colleague_number + 0 == caller.number
    return exists().where(ReadRequest.review_number == Review.number, own).correlate(Review)


def needs_read_by(caller: Account) -> ColumnElement[bool]:
    return (
        Review.state.in_(UNDER_REVIEW) & ((Review.state == "reading") | asked_of(caller)) & ~read_by(caller)
    )


def only_looks_flagged(caller: Account) -> ColumnElement[bool]:
    """It is cleared, but to say so would tell this blind reader its grade."""
    tells = exists().where(
        Case.number == Review.case_number, Analysis.id == Case.current_analysis_id, flag_tells_grade_sql()
    )
    return ~Review.flagged & blind_to(caller) & tells.correlate(Review)
