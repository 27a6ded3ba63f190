"""What an accession's cases add up to. Distributions are never averaged."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel_service.cases.accessions import schemas
from gradepanel_service.cases.analyses.queries import eager_loads
from gradepanel_service.cases.analyses.schemas import AnalysisSummary, Slide
from gradepanel_service.cases.analyses.views import analysis_view
from gradepanel_service.cases.rules.blinding import is_held_back
from gradepanel_service.cases.rules.highest_grade import highest_of
from gradepanel_service.cases.rules.signatures import reported_task
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Accession, Analysis, Case

_OPEN_BY_STATUS: dict[str, schemas.OpenCode] = {
    "queued": "waiting",
    "running": "waiting",
    "done": "flagged",
    "failed": "failed",
    "cancelled": "cancelled",
    "erased": "erased",
}
_SIGNED = ("final", "amended")

Counted = Sequence[tuple[Analysis, AnalysisSummary]]
"""The cases that count: each one's current analysis, as stored and as the caller sees it."""


def accession_view(session: Session, accession: Accession, caller: Account) -> schemas.Accession:
    current = select(Case.current_analysis_id).filter_by(accession_number=accession.number)
    query = select(Analysis).where(Analysis.id.in_(current)).order_by(Analysis.case_number)
    cases, counted = [], []
    for row in session.scalars(query.options(*eager_loads(caller.role))).unique().all():
        analysis = analysis_view(row, caller).summary()
        counts = row.status != "skipped" and row.case.withdrawn_at is None
        slides = [Slide.of(slide) for slide in row.case.slides]
        cases.append(schemas.Case(id=row.case.id, counted=counts, slides=slides, analysis=analysis))
        if counts:
            counted.append((row, analysis))
    reasons = _open_reasons(counted, accession.expected_cases)
    states = [analysis.report_state for _, analysis in counted]
    signed = sum(state in _SIGNED for state in states)
    all_signed = not reasons and signed == len(counted)
    return schemas.Accession(
        id=accession.id,
        accession=accession.identifier,
        accession_issuer=accession.issuer or None,
        accession_page=accession.page,
        status="open" if reasons else "complete",
        open_reasons=reasons,
        report_state=("amended" if "amended" in states else "final") if all_signed else "preliminary",
        expected_cases=accession.expected_cases,
        received_cases=len(counted),
        signed_cases=signed,
        highest_grade=_highest_grade(session, counted),
        outside_case_ids=[each.case_id for _, each in counted if each.signed and each.signed.outside],
        created_at=accession.created_at,
        cases=cases,
    )


def _highest_grade(session: Session, counted: Counted) -> str | None:
    # The highest of those that the caller may see, or may trust, could pass for the highest of all.
    if any(analysis.withheld or analysis.unfamiliar for _, analysis in counted):
        return None
    graded = [(reported_task(session, row), each.grade) for row, each in counted if each.grade is not None]
    return highest_of(graded)


def _open_reasons(counted: Counted, expected: int | None) -> list[schemas.OpenReason]:
    unsettled: dict[schemas.OpenCode, list[str]] = defaultdict(list)
    for row, analysis in counted:
        if analysis.report_state not in _SIGNED and (analysis.flagged or is_held_back(row)):
            code = _OPEN_BY_STATUS[analysis.status] if analysis.flagged else "withheld"
            unsettled[code].append(analysis.case_id)
    reasons = [schemas.OpenReason(code=code, count=len(ids), case_ids=ids) for code, ids in unsettled.items()]
    if expected is None:
        reasons.append(schemas.OpenReason(code="count_unknown", count=None))
    elif short := expected - len(counted):
        reasons.append(
            schemas.OpenReason(code="missing" if short > 0 else "more_than_expected", count=abs(short))
        )
    return reasons
