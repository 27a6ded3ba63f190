"""What a result says, whatever its format."""

from dataclasses import dataclass, replace
from datetime import datetime

from gradepanel.tasks.task import Task
from gradepanel_service.cases.analyses.queries import load_analysis
from gradepanel_service.cases.analyses.schemas import Analysis, SignedResult
from gradepanel_service.cases.analyses.views import audited_view
from gradepanel_service.cases.rules.blinding import require_unblinded
from gradepanel_service.cases.rules.signatures import reported_task
from gradepanel_service.cases.rules.slide_warnings import OF_THE_SLIDE
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.lis.results.codes import SIGNED_GRADE, Term, class_term, item_term, outside_term

NOTICE = "For research and local validation. gradepanel is not a certified medical device."
_BASES = {
    "single_read": "on one read",
    "consensus": "on a panel's consensus",
    "meeting": "as a meeting decided",
    "amendment": "as an amendment",
}

FindingValue = Term | tuple[Term, ...] | float | None


@dataclass(frozen=True)
class Finding:
    item: str
    term: Term
    value: FindingValue
    of_class: Term | None = None

    @property
    def numeric(self) -> bool:
        return self.item not in ("grade", "flag", "reason")


@dataclass(frozen=True)
class Report:
    analysis: Analysis
    task: Task
    """Of the grade that it reports."""
    page_url: str | None = None

    @property
    def signed_by(self) -> str | None:
        return self.analysis.signed.signed_by if self.analysis.signed else None

    @property
    def issued(self) -> datetime | None:
        return self.analysis.signed.signed_at if self.analysis.signed else self.analysis.finished_at

    @property
    def findings(self) -> list[Finding]:
        """List the findings. A final report may hold nothing preliminary, and so none of the model's."""
        if (signed := self.analysis.signed) is None:
            return self._of_model()
        answer = class_term(self.task, signed.grade) if signed.grade else outside_term(str(signed.outside))
        return [Finding("grade", replace(item_term(self.task, "grade"), text=SIGNED_GRADE), answer)]

    @property
    def notes(self) -> list[str]:
        analysis = self.analysis
        notes = _signed_notes(analysis.signed) if analysis.signed else _unsigned_notes(analysis)
        notes += [
            f"Slide {slide.barcode or slide.id} was not graded: its stain is {slide.stain}."
            for slide in (*analysis.slides, *analysis.other_slides)
            if not slide.graded
        ]
        if analysis.verdict and analysis.verdict.model.demonstration:
            notes.append("A demonstration model, trained on simulated data and unfit for patients.")
        if not analysis.current and analysis.status != "skipped":
            notes.append("Another analysis of this case counts in place of this one.")
        return [*notes, NOTICE]

    def _of_model(self) -> list[Finding]:
        """List the model's findings, even without values, so that a withdrawal empties all that was sent."""
        analysis, task, verdict = self.analysis, self.task, self.analysis.verdict

        def finding(item: str, value: FindingValue, of_class: Term | None = None) -> Finding:
            return Finding(item, item_term(task, item), value, of_class)

        flag = None
        if analysis.status in ("done", "failed") and analysis.report_state != "withdrawn":
            flag = Term("flagged", "Flagged") if analysis.flagged else Term("cleared", "Cleared")
        errors = [analysis.error] if flag and analysis.error else []
        reasons = list(verdict.reasons) if verdict else errors
        terms = tuple(
            Term(reason.code, _reason_text(reason.code, reason.message, analysis)) for reason in reasons
        )
        if analysis.unfamiliar:
            verdict = None  # A LIS would file its grade and figures, and they mean nothing.
        distribution = (verdict.distribution if verdict else None) or {}
        return [
            finding("grade", class_term(task, verdict.grade) if verdict and verdict.grade else None),
            finding("flag", flag),
            finding("reason", terms or None),
            *(
                finding(item, getattr(verdict, item, None))
                for item in ("entropy", "agreement", "split_probability")
            ),
            *(
                finding("probability", distribution.get(name), class_term(task, name))
                for name in task.classes
            ),
        ]


def _reason_text(code: str, message: str, analysis: Analysis) -> str:
    """Put a reason in words. Most messages name the grade, which is not reported for an unfamiliar slide."""
    if analysis.unfamiliar and code not in {*OF_THE_SLIDE, "unfamiliar"}:
        return code.replace("_", " ").capitalize()
    return message


def _signed_notes(signed: SignedResult) -> list[str]:
    answer = signed.grade or outside_term(str(signed.outside)).text
    notes = [f"Result: {answer}. Signed by {signed.signed_by}, {_BASES[signed.basis]}."]
    if signed.amendment_reason:
        notes.append(
            f"Revision {signed.revision} replaces all earlier ones. Reason: {signed.amendment_reason}"
        )
    if signed.comment:
        notes.append(f"Comment: {signed.comment}")
    return [*notes, "The model's preliminary findings are no part of the signed result."]


def _unsigned_notes(analysis: Analysis) -> list[str]:
    if analysis.report_state == "withdrawn":
        return ["Withdrawn. Disregard every earlier result of this analysis."]
    if analysis.report_state == "no_result":
        return [f"The model gave no result: the analysis's status is {analysis.status}."]
    if analysis.report_state != "preliminary":
        return []
    said = f"The model suggests {analysis.grade}" if analysis.grade else "The model could not grade the case"
    if analysis.withheld:
        said = "The model's grade is withheld until a pathologist has read the case"
    elif analysis.unfamiliar:
        said = "The model suggests no grade, since the tissue is unlike any that it knows"
    elif analysis.verdict and analysis.verdict.may_be_worse:
        said += ", but does not rule out worse"
    triage = "Flagged: it needs a second opinion" if analysis.flagged else "Not flagged"
    return [f"{said}. {triage}. No pathologist has signed this result."]


def load_report(database: Database, caller: Account, analysis_id: str, base_url: str) -> Report:
    with database.reading() as session:
        row = load_analysis(session, caller, analysis_id)
        if row.shadow_of is not None:
            raise Problem(409, "shadow_result", "A shadow result has no report, so that none reaches a LIS.")
        analysis = audited_view(session, caller, row, "report.viewed")
        if analysis.withheld:
            require_unblinded(caller, row.case)
        page_url = f"{base_url.rstrip('/')}{analysis.case_page}"
        return Report(analysis, reported_task(row), page_url)
