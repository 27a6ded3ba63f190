"""How a review stands to one caller, for a query of `Review`."""

from sqlalchemy import ColumnElement, exists, false, select
from sqlalchemy.orm import aliased

from gradepanel_service.keys.tables import Account
from gradepanel_service.reviews.tables import Read, ReadRequest, Reveal, Review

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


def among_those_asked_of(caller: Account) -> ColumnElement[bool]:
    """As `asked_of`, but the search starts from the requests, which are few."""
    review = aliased(Review)
    positions = select(review.position).join(ReadRequest, ReadRequest.review_number == review.number)
    own = positions.where(ReadRequest.colleague_number == caller.number)
    return Review.position.in_(own) & asked_of(caller)


def looks_flagged_to(caller: Account) -> ColumnElement[bool]:
    return Review.flagged | (Review.flag_tells_grade & blind_to(caller))


def needs_read_by(caller: Account) -> ColumnElement[bool]:
    """Of a case under review. One that only looks flagged is wanted for as long as a flagged one would be."""
    wanted = (Review.state == "reading") | (~Review.has_quorum & looks_flagged_to(caller)) | asked_of(caller)
    return wanted & ~read_by(caller)
