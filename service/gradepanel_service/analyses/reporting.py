"""Where an analysis stands as a report. Every format and every rule takes it from here."""

from typing import Literal

from sqlalchemy import ColumnElement

from gradepanel_service.analyses.tables import UNFINISHED, Analysis
from gradepanel_service.slides.tables import Case

ReportState = Literal["waiting", "preliminary", "final", "amended", "withdrawn", "no_result"]


def report_state(analysis: Analysis) -> ReportState:
    """Only a pathologist's signature can make a report final or amended, never a model."""
    if analysis.case.withdrawn_at is not None or analysis.status == "erased":
        return "withdrawn"
    if analysis.status in UNFINISHED:
        return "waiting"
    return "preliminary" if analysis.status == "done" else "no_result"


def awaits_review(case: type[Case]) -> ColumnElement[bool]:
    """For a query that joins a case to its current analysis: people still have to look at it."""
    return case.withdrawn_at.is_(None) & Analysis.flagged & Analysis.status.not_in(("cancelled", "skipped"))
