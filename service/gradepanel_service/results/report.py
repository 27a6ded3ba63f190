"""What a result says, whatever its format."""

from dataclasses import dataclass

from gradepanel.tasks.task import Task
from gradepanel_service.analyses.reading import row_of, viewed
from gradepanel_service.analyses.schemas import Analysis
from gradepanel_service.database.connection import Database
from gradepanel_service.keys.tables import Account
from gradepanel_service.problems import Problem
from gradepanel_service.results.codes import Term, class_term, item_term

NOTICE = "For research and local validation. gradepanel is not a certified medical device."


@dataclass(frozen=True)
class Finding:
    item: str
    term: Term
    value: Term | tuple[Term, ...] | float | None = None
    of_class: Term | None = None

    @property
    def numeric(self) -> bool:
        return self.item not in ("grade", "flag", "reason")


@dataclass(frozen=True)
class Report:
    analysis: Analysis
    task: Task

    @property
    def findings(self) -> list[Finding]:
        """The same ones in every state, so that a later message replaces all of an earlier one's."""
        analysis, task, verdict = self.analysis, self.task, self.analysis.verdict
        values: dict[str, Term | tuple[Term, ...] | float | None] = {
            "grade": class_term(task, analysis.grade) if analysis.grade else None,
            "flag": None,
            "reason": None,
        }
        if verdict or (analysis.error and analysis.report_state == "no_result"):
            values["flag"] = Term("flagged", "Flagged") if analysis.flagged else Term("cleared", "Cleared")
            reasons = verdict.reasons if verdict else filter(None, [analysis.error])
            values["reason"] = tuple(Term(reason.code, reason.message) for reason in reasons) or None
        for item in ("entropy", "agreement", "split_probability"):
            values[item] = getattr(verdict, item, None)
        distribution = (verdict.distribution if verdict else None) or {}
        return [Finding(item, item_term(task, item), value) for item, value in values.items()] + [
            Finding(
                "probability", item_term(task, "probability"), distribution.get(name), class_term(task, name)
            )
            for name in task.classes
        ]

    @property
    def notes(self) -> list[str]:
        analysis, notes = self.analysis, []
        if analysis.report_state == "preliminary":
            triage = "Flagged: it needs a second opinion" if analysis.flagged else "Not flagged"
            grade = f"suggests {analysis.grade}" if analysis.grade else "could not grade the case"
            if analysis.verdict and any(reason.code == "unfamiliar" for reason in analysis.verdict.reasons):
                grade += ", but the slide is unlike those that it knows, so don't trust that"
            notes.append(f"The model {grade}. {triage}. No pathologist has signed this result.")
        elif analysis.report_state == "withdrawn":
            notes.append("Withdrawn. Disregard every earlier result of this analysis.")
        elif analysis.report_state == "no_result":
            notes.append(f"The model gave no result: the analysis's status is {analysis.status}.")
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


def report_of(database: Database, caller: Account, analysis_id: str) -> Report:
    with database.transaction() as session:
        row = row_of(session, caller, analysis_id)
        if row.shadow_of is not None:
            raise Problem(409, "shadow_result", "A shadow result has no report, so that none reaches a LIS.")
        return Report(viewed(session, caller, row, "report.viewed"), row.task.task)
