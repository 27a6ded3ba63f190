"""Accessions as the API takes and shows them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from gradepanel_service.cases.analyses.schemas import AnalysisSummary, Slide
from gradepanel_service.infra.paging import Page, Paging
from gradepanel_service.infra.tables.cases import AccessionStatus
from gradepanel_service.infra.text import Identifier

OpenCode = Literal[
    "count_unknown",
    "missing",
    "more_than_expected",
    "waiting",
    "flagged",
    "withheld",
    "failed",
    "cancelled",
    "erased",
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


# Fields with a default are missing from the stored events of earlier releases.
class AccessionSummary(BaseModel):
    id: str
    accession: str
    accession_issuer: str | None
    accession_page: str | None = Field(default=None, description="The path of its review page")
    status: AccessionStatus = Field(description="`complete`: each expected case is in, and cleared or signed")
    report_state: Literal["preliminary", "final", "amended"] = Field(
        default="preliminary", description="`preliminary` until it is complete and every case is signed"
    )
    open_reasons: list[OpenReason] = Field(description="Empty exactly when it is complete")
    expected_cases: int | None
    received_cases: int
    signed_cases: int = 0
    highest_grade: str | None = Field(
        description="Of each case's signed grade, or else its model's. Null while one is withheld or "
        "unfamiliar, and unless they share an ordinal task"
    )
    outside_case_ids: list[str] = Field(
        default=[], description="Signed with an answer that is no grade, and so left out of `highest_grade`"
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
