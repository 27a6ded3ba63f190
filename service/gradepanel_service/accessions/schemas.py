"""Accessions as the API takes and shows them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from gradepanel.values import Value
from gradepanel_service.accessions.tables import AccessionStatus
from gradepanel_service.analyses.requests import MAX_CASES
from gradepanel_service.analyses.schemas import AnalysisSummary, Slide
from gradepanel_service.database.paging import Page, Paging
from gradepanel_service.text import Identifier

OpenCode = Literal[
    "count_unknown", "missing", "more_than_expected", "waiting", "flagged", "failed", "cancelled", "erased"
]


class OpenReason(BaseModel):
    code: OpenCode
    count: int | None = Field(description="How many cases. Null for `count_unknown`")
    case_ids: list[str] = []


class Case(BaseModel):
    id: str
    counted: bool = Field(description="False if it was withdrawn, or has only other stains")
    slides: list[Slide] = Field(description="Of any stain")
    analysis: AnalysisSummary = Field(description="The one that counts")


class AccessionSummary(BaseModel):
    id: str
    accession: str
    accession_issuer: str | None
    status: AccessionStatus = Field(description="`complete`: all expected cases are in, and each is cleared")
    open_reasons: list[OpenReason] = Field(description="Empty exactly when it is complete")
    expected_cases: int | None
    received_cases: int
    highest_grade: str | None = Field(
        description="Among the cases graded so far, flagged or not. Null unless they share an ordinal task"
    )
    created_at: datetime


class Accession(AccessionSummary):
    cases: list[Case]


class AccessionPage(Page[Accession]):
    pass


class AccessionListing(Paging):
    accession: Identifier | None = None
    accession_issuer: Identifier | None = None
    status: AccessionStatus | None = None


class AccessionChange(Value):
    expected_cases: int = Field(ge=1, le=MAX_CASES)
