"""How a review stands to one caller, for a query of `Review`."""

from sqlalchemy import ColumnElement, false, literal_column, select

from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.reviews import Read, ReadRequest, Reveal, Review

# Adding 0 to an account keeps SQLite from walking all of a reader's rows for every review.


def has_row(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """EXISTS, looked up for each review. Without the offset, PostgreSQL may first read the whole table."""
    return select(literal_column("1")).where(*conditions).offset(0).correlate(Review).exists()


def blind_to(caller: Account) -> ColumnElement[bool]:
    if caller.role != "pathologist":
        return false()
    return ~has_row(Reveal.review_number == Review.number, Reveal.account_number == caller.number)


def read_by(caller: Account) -> ColumnElement[bool]:
    own = Read.account_number + 0 == caller.number
    return has_row(Read.review_number == Review.number, own, Read.counts.is_(True))


def asked_of(caller: Account) -> ColumnElement[bool]:
    own = ReadRequest.colleague_number + 0 == caller.number
    return has_row(ReadRequest.review_number == Review.number, own)


def looks_flagged_to(caller: Account) -> ColumnElement[bool]:
    return Review.flagged | (Review.flag_tells_grade & blind_to(caller))


def needs_read_by(caller: Account) -> ColumnElement[bool]:
    """Of a case under review. One that only looks flagged is wanted for as long as a flagged one would be."""
    wanted = (Review.state == "reading") | (~Review.has_quorum & looks_flagged_to(caller)) | asked_of(caller)
    return wanted & ~read_by(caller)
