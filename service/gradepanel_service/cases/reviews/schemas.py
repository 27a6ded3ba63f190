"""Reviews as the API and the pages show them."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from gradepanel.reasons import Reason
from gradepanel.tasks.task import Task
from gradepanel_service.cases.analyses.schemas import Analysis, SignedResult, Slide
from gradepanel_service.infra.tables.reviews import SIGNED, Outside, State


class Answer(BaseModel):
    grade: str | None = Field(description="One of the task's classes")
    outside: Outside | None = Field(description="Given in place of a grade")


class Read(Answer):
    id: str
    reader: str
    own: bool
    blind: bool
    counts: bool = Field(description="Whether it is its reader's vote")
    comment: str
    created_at: datetime


class Meeting(Answer):
    recorded_by: str
    attendees: list[str]
    comment: str
    created_at: datetime


class Claim(BaseModel):
    reader: str
    own: bool
    until: datetime


class ReadRequest(BaseModel):
    asker: str
    colleague: str
    note: str | None = Field(description="Withheld from a blind reader")
    answered: bool
    created_at: datetime


class GradingScale(BaseModel):
    """What a reader chooses from."""

    task: str
    classes: list[str]
    ordinal: bool
    consensus: float

    @classmethod
    def of(cls, task: Task) -> Self:
        return cls(task=task.name, classes=list(task.classes), ordinal=task.ordinal, consensus=task.consensus)


class ReviewSummary(BaseModel):
    case_id: str
    accession_id: str | None
    accession: str | None
    specimen: str | None
    site: str | None
    task: str
    urgent: bool
    state: State = Field(
        description="`waiting` for the model, `reading`, in need of a `meeting`, `ready` to sign, `signed`, "
        "`doubted`: signed, and since flagged or graded otherwise by a model, "
        "or `closed`: withdrawn, erased, or with nothing to grade"
    )
    flagged: bool = Field(description="Whether it needs a quorum")
    blind: bool = Field(description="Whether grades are withheld from the caller")
    reads_given: int
    reads_needed: int
    read_by_you: bool
    asked_of_you: bool
    can_sign: bool = Field(description="It is `ready`, and you have read it or recorded its meeting")
    claim: Claim | None
    result: Answer | None = Field(description="What is signed, or is ready to be. Null for a blind reader")
    version: int = Field(description="Send it back to sign, amend or record a meeting. 0 for a blind reader")
    created_at: datetime

    @property
    def is_signed(self) -> bool:
        return self.state in SIGNED

    @property
    def shows_signed_result(self) -> bool:
        return self.is_signed and not self.blind


class Review(ReviewSummary):
    scale: GradingScale
    slides: list[Slide] = Field(description="All the case's slides, other stains included")
    analysis: Analysis = Field(description="The one that counts. A blind reader gets no verdict")
    warnings: list[str] = Field(description="What is wrong with the slides")
    findings: list[Reason] = Field(description="The verdict's reasons among `warnings`, with their places")
    doubts: list[str] = Field(description="Why it is `doubted`. Empty for a blind reader")
    reads: list[Read] = Field(description="Empty for a blind reader, as are `meetings` and `signatures`")
    requests: list[ReadRequest]
    meetings: list[Meeting]
    signatures: list[SignedResult]


class AccessionReview(BaseModel):
    accession_id: str | None = Field(description="Null for a case that came with no accession")
    accession: str | None
    accession_issuer: str | None
    expected_cases: int | None
    urgent: bool
    created_at: datetime
    cases: list[ReviewSummary]


class Reader(BaseModel):
    name: str


class Readers(BaseModel):
    items: list[Reader]
