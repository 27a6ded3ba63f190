"""Loading the latest cases that a caller may see.

A pathologist's figures are made from no case that they are blind to. Hiding small counts would not do, since
two looks at a large one can still differ by a single case.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from gradepanel_service.infra.tables.cases import Accession, Analysis, Case, Slide
from gradepanel_service.infra.tables.models import StoredTask
from gradepanel_service.infra.tables.reviews import SIGNED, Read, Review, Signature
from gradepanel_service.insights.patients import Identity, group_by_patient
from gradepanel_service.insights.quality.panels import ReadCase, StoredVerdict

LATEST = 2000
"""How many cases a figure looks back on. It bounds the time taken, and good years can't hide a bad month."""
LATEST_DRAWN = 5000
"""More, since only a part of the audit sample bears on each bound."""
_READ = ("meeting", "ready", *SIGNED)


def latest_read(session: Session, visible: ColumnElement[bool]) -> Sequence[int]:
    """List the numbers of the latest reviews that have a read, newest first."""
    read = exists().where(Read.review_number == Review.number, Read.blind)
    return _latest(session, visible & read, LATEST)


def latest_drawn(session: Session, visible: ColumnElement[bool]) -> Sequence[int]:
    return _latest(session, Review.audit_sample & visible, LATEST_DRAWN)


def load_cases(session: Session, numbers: Sequence[int]) -> list[ReadCase]:
    """Load cases in the order of `numbers`, from plain rows, which are far quicker than mapped objects."""
    cases = _bare_cases(session, numbers)

    def answers_in(table: type[Read | Signature], *more: Any) -> Iterator[tuple[Any, ...]]:
        columns = table.review_number, table.task_name, table.slide_ids, table.grade
        query = select(*columns, *more).where(table.review_number.in_(numbers)).order_by(table.number)
        for number, task_name, slide_ids, *rest in session.connection().execute(query).all():
            if (task_name, set(slide_ids)) == (cases[number].task.name, cases[number].slide_ids):
                yield cases[number], *rest

    for case, grade, account, blind in answers_in(Read, Read.account_number, Read.blind):
        if blind:
            case.reads[account] = grade
    for case, grade in answers_in(Signature):
        case.signed.append(grade)
    _add_verdicts(session, cases)
    return [cases[number] for number in numbers]


def load_distributions(
    session: Session, verdicts: Sequence[StoredVerdict]
) -> dict[int, dict[str, float] | None]:
    """Load distributions by their analyses' numbers. One that was erased just now is None."""
    query = select(Analysis.number, Analysis.verdict["distribution"])
    return dict(session.execute(query.where(Analysis.number.in_([each.number for each in verdicts]))).all())


def _latest(session: Session, condition: ColumnElement[bool], most: int) -> Sequence[int]:
    query = select(Review.number).where(Review.state != "closed", condition)
    return session.scalars(query.order_by(Review.number.desc()).limit(most)).all()


def _bare_cases(session: Session, numbers: Sequence[int]) -> dict[int, ReadCase]:
    query = (
        select(Review.number, Review.state, Review.audit_sample, Case.id, Case.created_at)
        .add_columns(Analysis.task_sha256, Analysis.slide_ids)
        .join_from(Review, Case)
        .join(Analysis, Analysis.id == Case.current_analysis_id)
        .where(Review.number.in_(numbers))
    )
    rows, patients = session.connection().execute(query).all(), _patients(session, numbers)
    tasks = {stored.sha256: stored.task for stored in session.scalars(select(StoredTask))}
    return {
        number: ReadCase(id_, created_at, patients[number], tasks[task], set(slides), drawn, state in _READ)
        for number, state, drawn, id_, created_at, task, slides in rows
    }


def _patients(session: Session, numbers: Sequence[int]) -> dict[int, str]:
    query = (
        select(Review.number, Case.id, Case.patient_key, Accession.issuer, Accession.identifier, Slide.sha256)
        .join_from(Review, Case)
        .outerjoin(Accession, Accession.number == Case.accession_number)
        .outerjoin(Slide, Slide.case_number == Case.number)
        .where(Review.number.in_(numbers))
    )
    identities: dict[int, Identity] = {}
    for number, case_id, key, issuer, accession, sha256 in session.connection().execute(query).all():
        hashes = [*identities[number].slide_hashes, sha256] if number in identities else [sha256 or case_id]
        identities[number] = Identity(case_id, key, (issuer, accession) if accession else None, hashes)
    groups = group_by_patient(list(identities.values()))
    first_cases = {case.case_id: group[0].case_id for group in groups for case in group}
    return {number: first_cases[case.case_id] for number, case in identities.items()}


def _add_verdicts(session: Session, cases: dict[int, ReadCase]) -> None:
    """Add all of a case's verdicts, or a rerun under another model would take an error off the books."""
    query = (
        select(Review.number, Analysis.slide_ids, Analysis.status, Analysis.shadow_folder)
        .add_columns(Analysis.model, Analysis.model_version)
        .add_columns(Analysis.number, Analysis.created_at, Analysis.grade, Analysis.flagged)
        .join(Analysis, Analysis.case_number == Review.case_number)
        .where(Review.number.in_(cases))
    )
    rows = session.connection().execute(query).all()
    for number, slide_ids, status, shadow_folder, model, version, analysis, at, grade, flagged in rows:
        if set(slide_ids) != (case := cases[number]).slide_ids:
            continue
        if status == "done" and version:
            graded = StoredVerdict(analysis, at, grade, flagged)
            case.verdicts[model, version] = min(graded, case.verdicts.get((model, version), graded))
        elif status == "failed" and shadow_folder:
            case.failed_shadows += (shadow_folder,)
