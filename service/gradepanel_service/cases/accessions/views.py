"""What an accession's cases add up to. Distributions are never averaged."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel_service.cases.accessions import schemas
from gradepanel_service.cases.analyses.queries import WITH_SIGNATURES
from gradepanel_service.cases.analyses.schemas import AnalysisSummary, Slide
from gradepanel_service.cases.analyses.views import analysis_view
from gradepanel_service.cases.rules.completeness import completeness_of, is_counted
from gradepanel_service.cases.rules.highest_grade import highest_of
from gradepanel_service.cases.rules.signatures import reported_task
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Accession, Analysis, Case

Counted = Sequence[tuple[Analysis, AnalysisSummary]]
"""The cases that count: each one's current analysis, as stored and as the caller sees it."""


def accession_view(session: Session, accession: Accession, caller: Account) -> schemas.Accession:
    current = select(Case.current_analysis_id).filter_by(accession_number=accession.number)
    query = select(Analysis).where(Analysis.id.in_(current)).order_by(Analysis.case_number)
    cases, counted = [], []
    for row in session.scalars(query.options(WITH_SIGNATURES)).unique().all():
        analysis = analysis_view(row, caller).summary()
        counts = is_counted(row, row.case)
        slides = [Slide.of(slide) for slide in row.case.slides]
        cases.append(schemas.Case(id=row.case.id, counted=counts, slides=slides, analysis=analysis))
        if counts:
            counted.append((row, analysis))
    completeness = completeness_of(session, accession, caller)
    signed_state = "amended" if any(each.report_state == "amended" for _, each in counted) else "final"
    return schemas.Accession(
        **dict(completeness),
        id=accession.id,
        accession=accession.identifier,
        accession_issuer=accession.issuer or None,
        accession_page=accession.page,
        report_state=signed_state if completeness.all_signed else "preliminary",
        highest_grade=_highest_grade(counted),
        outside_case_ids=[each.case_id for _, each in counted if each.signed and each.signed.outside],
        created_at=accession.created_at,
        cases=cases,
    )


def _highest_grade(counted: Counted) -> str | None:
    # The highest of those that the caller may see, or may trust, could pass for the highest of all.
    if any(analysis.withheld or analysis.unfamiliar for _, analysis in counted):
        return None
    graded = [(reported_task(row), each.grade) for row, each in counted if each.grade is not None]
    return highest_of(graded)
