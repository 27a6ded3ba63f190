"""The tables of what pathologists say about a case."""

from datetime import datetime
from typing import Annotated, Literal

from sqlalchemy import JSON, ForeignKey, Index, String, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.base import CreatedAt, PublicId, RowNumber, Table
from gradepanel_service.infra.tables.cases import Case

State = Literal["waiting", "reading", "meeting", "ready", "signed", "doubted", "closed"]
UNDER_REVIEW: tuple[State, ...] = ("reading", "meeting", "ready")
UNSIGNED: tuple[State, ...] = ("waiting", *UNDER_REVIEW)
SIGNED: tuple[State, ...] = ("signed", "doubted")
"""A signature stands even while a later verdict doubts it."""
OPEN: tuple[State, ...] = (*UNSIGNED, "doubted")
"""Somebody still has to look at the case."""
Outside = Literal["indefinite", "other_diagnosis", "cannot_assess"]
Basis = Literal["single_read", "consensus", "meeting", "amendment"]


class Review(Table):
    """Where one case stands with people. Every case has one."""

    __tablename__ = "reviews"
    __table_args__ = (
        # It holds the worklist's filters too, so that a search for a rare value reads no row.
        Index(
            "ix_reviews_worklist", "state", "urgent", "position", "task_name", "flagged", "flag_tells_grade"
        ),
    )

    number: Mapped[RowNumber]
    case_number: Mapped[int] = mapped_column(ForeignKey(Case.number), unique=True)
    audit_sample: Mapped[bool]
    """Drawn once, before any verdict."""
    state: Mapped[State] = mapped_column(String(16))
    urgent: Mapped[bool]
    flagged: Mapped[bool] = mapped_column(default=True)
    """Whether it needs a quorum, for any cause: the model's flag, the audit sample, or a reader's doubt.

    A blind reader must see this flag and no other, since a difference would tell them the cause.
    """
    flag_tells_grade: Mapped[bool] = mapped_column(default=False)
    """Its task always flags some grades, so a blind reader must not learn that it is cleared."""
    has_quorum: Mapped[bool] = mapped_column(default=False)
    """It has as many votes as it would need if it were flagged."""
    quorum: Mapped[int | None]
    """The site's setting. Without one, the task's panel size holds."""
    held_panel_size: Mapped[int] = mapped_column(default=0)
    """The largest panel that it has needed, or 0. No rerun takes that away."""
    task_name: Mapped[str] = mapped_column(Text, default="")
    position: Mapped[int]
    """The number of its accession's first case, by which the worklist groups and sorts."""
    version: Mapped[int] = mapped_column(default=0)
    """Grows with each change that a signer must have seen."""
    claimant_number: Mapped[int | None] = mapped_column(ForeignKey(Account.number))
    claimed_until: Mapped[datetime | None]
    created_at: Mapped[CreatedAt]

    case: Mapped[Case] = relationship(lazy="joined", innerjoin=True, back_populates="review")
    claimant: Mapped[Account | None] = relationship()
    reads: Mapped[list["Read"]] = relationship(order_by="Read.number", cascade="all, delete-orphan")
    reveals: Mapped[list["Reveal"]] = relationship(cascade="all, delete-orphan")
    requests: Mapped[list["ReadRequest"]] = relationship(
        order_by="ReadRequest.number", cascade="all, delete-orphan"
    )
    meetings: Mapped[list["Meeting"]] = relationship(order_by="Meeting.number", cascade="all, delete-orphan")
    signatures: Mapped[list["Signature"]] = relationship(
        order_by="Signature.revision", cascade="all, delete-orphan"
    )


OfReview = Annotated[int, mapped_column(ForeignKey(Review.number), index=True)]
ByAccount = Annotated[int, mapped_column(ForeignKey(Account.number), index=True)]


class Answered:
    """What people concluded. Exactly one of `grade` and `outside` is set, and the answer never changes."""

    number: Mapped[RowNumber]
    id: Mapped[PublicId]
    review_number: Mapped[OfReview]
    account_number: Mapped[ByAccount]
    task_name: Mapped[str] = mapped_column(Text)
    slide_ids: Mapped[list[str]] = mapped_column(JSON)
    """The graded slides that the case had then. Once it has others, the answer no longer counts."""
    grade: Mapped[str | None] = mapped_column(Text)
    outside: Mapped[Outside | None] = mapped_column(String(16))
    comment: Mapped[str] = mapped_column(Text)
    created_at: Mapped[CreatedAt]


class Read(Answered, Table):
    __tablename__ = "reads"

    blind: Mapped[bool]
    """Made before its reader could see the model's grade or a colleague's."""
    counts: Mapped[bool] = mapped_column(default=False)
    """Whether it is its reader's vote: their latest read of the case's present slides and task."""

    account: Mapped[Account] = relationship(lazy="joined", innerjoin=True)


class Meeting(Answered, Table):
    __tablename__ = "meetings"

    attendees: Mapped[list[str]] = mapped_column(JSON)

    account: Mapped[Account] = relationship(lazy="joined", innerjoin=True)


class Signature(Answered, Table):
    """One revision of a case's result. The first has revision 1, and each later one is an amendment."""

    __tablename__ = "signatures"
    __table_args__ = (UniqueConstraint("review_number", "revision"),)

    revision: Mapped[int]
    basis: Mapped[Basis] = mapped_column(String(16))
    analysis_id: Mapped[str] = mapped_column(String(36))
    """The analysis that counted at the time."""
    amendment_reason: Mapped[str | None] = mapped_column(Text)

    account: Mapped[Account] = relationship(lazy="joined", innerjoin=True)


class Reveal(Table):
    """A reader may see the case's grades from now on."""

    __tablename__ = "reveals"
    __table_args__ = (UniqueConstraint("review_number", "account_number"),)

    number: Mapped[RowNumber]
    review_number: Mapped[int] = mapped_column(ForeignKey(Review.number))
    account_number: Mapped[ByAccount]
    early: Mapped[bool]
    """Asked for before any read."""
    created_at: Mapped[CreatedAt]


class ReadRequest(Table):
    """One pathologist has asked another to read the case."""

    __tablename__ = "read_requests"

    number: Mapped[RowNumber]
    review_number: Mapped[OfReview]
    asker_number: Mapped[int] = mapped_column(ForeignKey(Account.number))
    colleague_number: Mapped[ByAccount]
    note: Mapped[str] = mapped_column(Text)
    created_at: Mapped[CreatedAt]

    asker: Mapped[Account] = relationship(foreign_keys="ReadRequest.asker_number")
    colleague: Mapped[Account] = relationship(foreign_keys="ReadRequest.colleague_number")
