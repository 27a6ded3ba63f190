"""Accessions as the API takes and shows them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from gradepanel_service.cases.analyses.schemas import AnalysisSummary, Slide
from gradepanel_service.cases.rules.completeness import Completeness
from gradepanel_service.infra.paging import Page, Paging
from gradepanel_service.infra.tables.cases import AccessionStatus
from gradepanel_service.infra.text import LookupKey


class Case(BaseModel):
    id: str
    counted: bool = Field(description="False if it was withdrawn, or has only other stains")
    slides: list[Slide] = Field(description="Of any stain")
    analysis: AnalysisSummary = Field(description="The one that counts")


class AccessionSummary(Completeness):
    id: str
    accession: str
    accession_issuer: str | None
    accession_page: str = Field(description="The path of its review page")
    report_state: Literal["preliminary", "final", "amended"] = Field(
        description="`preliminary` until it is complete and every case is signed"
    )
    highest_grade: str | None = Field(
        description="Of each case's signed grade, or else its model's. Null while one is withheld or "
        "unfamiliar, and unless they share an ordinal task"
    )
    outside_case_ids: list[str] = Field(
        description="Signed with an answer that is no grade, and so left out of `highest_grade`"
    )
    created_at: datetime


class Accession(AccessionSummary):
    cases: list[Case]


class AccessionPage(Page[Accession]):
    pass


class AccessionListing(Paging):
    accession: LookupKey | None = None
    accession_issuer: LookupKey | None = None
    status: AccessionStatus | None = None
