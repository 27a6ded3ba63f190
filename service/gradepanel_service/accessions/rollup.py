"""What an accession's cases add up to. Distributions are never averaged."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel_service.accessions import schemas
from gradepanel_service.accessions.tables import Accession
from gradepanel_service.analyses.schemas import Slide
from gradepanel_service.analyses.showing import shown
from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.events.writing import write_event
from gradepanel_service.keys.tables import Account
from gradepanel_service.slides.tables import Case

_OPEN_BY_STATUS: dict[str, schemas.OpenCode] = {
    "queued": "waiting",
    "running": "waiting",
    "done": "flagged",
    "failed": "failed",
    "cancelled": "cancelled",
    "erased": "erased",
}


def roll_up(session: Session, accession: Accession, caller: Account) -> schemas.Accession:
    current = select(Case.current_analysis_id).filter_by(accession_number=accession.number)
    rows = session.scalars(select(Analysis).where(Analysis.id.in_(current)).order_by(Analysis.case_number))
    cases, graded = [], []
    for row in rows.all():
        analysis = shown(row, caller).summary()
        counted = row.status != "skipped" and row.case.withdrawn_at is None
        slides = [Slide.of(slide) for slide in row.case.slides]
        cases.append(schemas.Case(id=row.case.id, counted=counted, slides=slides, analysis=analysis))
        if counted and analysis.grade is not None:
            graded.append((row.task.task, analysis.grade))
    scales = {task.classes if task.ordinal else None for task, _ in graded}
    scale = scales.pop() if len(scales) == 1 else None
    counting = [case for case in cases if case.counted]
    reasons = _open_reasons(counting, accession.expected_cases)
    return schemas.Accession(
        id=accession.id,
        accession=accession.identifier,
        accession_issuer=accession.issuer or None,
        status="open" if reasons else "complete",
        open_reasons=reasons,
        expected_cases=accession.expected_cases,
        received_cases=len(counting),
        highest_grade=max((grade for _, grade in graded), key=scale.index) if scale else None,
        created_at=accession.created_at,
        cases=cases,
    )


def settle(session: Session, accession: Accession) -> None:
    """After any change to its cases: tell the LIS if the accession has become complete, or open again."""
    rolled = roll_up(session, accession, accession.account)
    if rolled.status != accession.status:
        accession.status = rolled.status
        summary = schemas.AccessionSummary.model_validate(dict(rolled))
        kind = "accession.completed" if rolled.status == "complete" else "accession.reopened"
        write_event(session, accession.account_number, kind, accession.id, summary)


def _open_reasons(cases: Sequence[schemas.Case], expected: int | None) -> list[schemas.OpenReason]:
    unsettled: dict[schemas.OpenCode, list[str]] = defaultdict(list)
    for case in cases:
        if case.analysis.flagged:
            unsettled[_OPEN_BY_STATUS[case.analysis.status]].append(case.id)
    reasons = [schemas.OpenReason(code=code, count=len(ids), case_ids=ids) for code, ids in unsettled.items()]
    if expected is None:
        reasons.append(schemas.OpenReason(code="count_unknown", count=None))
    elif short := expected - len(cases):
        reasons.append(
            schemas.OpenReason(code="missing" if short > 0 else "more_than_expected", count=abs(short))
        )
    return reasons
