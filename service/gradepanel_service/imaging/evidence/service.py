"""From an analysis to the folders that hold its evidence."""

import hashlib
from pathlib import Path

from fastapi.concurrency import run_in_threadpool

from gradepanel.evidence.summary import EVIDENCE_FORMAT, SUMMARY, Summary
from gradepanel_service.cases.analyses.queries import load_analysis
from gradepanel_service.cases.analyses.views import audited_view
from gradepanel_service.cases.rules.blinding import require_unblinded
from gradepanel_service.imaging.evidence.messages import Subject
from gradepanel_service.imaging.evidence.process import draw
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import UNFINISHED


def subject_of(context: Context, account: Account, analysis_id: str) -> Subject:
    """Whoever may read the verdict may see its evidence."""
    with context.database.reading() as session:
        row = load_analysis(session, account, analysis_id)
        analysis = audited_view(session, account, row, "evidence.viewed")
    if analysis.status == "erased":
        raise Problem(410, "erased", "A slide of this analysis was erased, and its evidence with it.")
    if analysis.report_state == "withdrawn":
        raise Problem(409, "withdrawn", "The case was withdrawn.")
    if analysis.withheld:
        require_unblinded(account, row.case)
        raise Problem(409, "withheld", "The grade is withheld until a pathologist has read the case.")
    if analysis.status in UNFINISHED:
        raise Problem(409, "analysis_unfinished", "The analysis has not finished. Ask again once it is done.")
    if analysis.verdict is None:
        raise Problem(409, "no_verdict", f"The analysis has no verdict: its status is {analysis.status}.")
    if analysis.verdict.outcome != "graded":
        raise Problem(409, "not_gradable", "The case could not be graded. Its verdict gives the reason.")
    slides = tuple(context.store.locate(slide) for slide in row.slides)
    # Pictures that were kept are withheld too, since a slide may have been deleted on purpose.
    if any(slide.expired_at for slide in row.slides) or not all(slide.path.exists() for slide in slides):
        raise Problem(410, "slide_gone", "The slide's file is gone. Submit it again.")
    model, group = analysis.verdict.model, context.store.group_folder(row.case.id, row.slide_ids)
    key = hashlib.sha256(repr((EVIDENCE_FORMAT, model.name, model.version)).encode()).hexdigest()[:32]
    return Subject(model=model, slides=slides, folder=group / key)


async def summary_of(context: Context, subject: Subject, index: int) -> Summary:
    stored = await file_of(context, subject, index, SUMMARY)
    return Summary.model_validate_json(await run_in_threadpool(stored.read_bytes))


async def file_of(context: Context, subject: Subject, index: int, name: str) -> Path:
    if index >= len(subject.slides):
        raise Problem(404, "not_found", f"The case's last slide has the index {len(subject.slides) - 1}.")
    folder = subject.folder / str(index)
    if not (folder / SUMMARY).is_file():
        await draw(context.settings, subject, index, folder)
    if not (folder / name).is_file():
        raise Problem(404, "not_found", "This slide has no such evidence. The summary links all that it has.")
    return folder / name
