"""The demo's verdicts, beside what the simulated pathologists said."""

from collections.abc import Sequence
from itertools import islice

from rich import box
from rich.table import Table
from rich.text import Text

from gradepanel.scoring.votes import misses_consensus
from gradepanel.verdict import Verdict
from gradepanel_cli.demo.cohorts import FOCUS_MM, LARGE_CORE_MM
from gradepanel_cli.verdicts import status
from gradepanel_training.ratings.ratings import Ratings

SHOWN = 10
_SHORT_REASONS = {
    "high_entropy": "spread",
    "low_agreement": "disagree",
    "likely_split": "split",
    "error_risk": "risk",
    "distant_grade": "distant",
    "suspicious_focus": "focus",
    "trace_of_disease": "trace",
    "disease_risk": "disease",
    "map_conflict": "map",
}
LEGEND = (
    "spread: the likely grades are many. disagree: the model's opinions differ. "
    "split: a real panel would likely miss consensus. risk: likelier wrong than right. "
    "distant: a far grade is plausible. focus, trace: one place looks worse than the rest. "
    "disease: cancer is not ruled out. map: the patterns give another grade."
)


def verdict_table(ratings: Ratings, verdicts: Sequence[Sequence[Verdict]]) -> Table:
    """Build the table of verdicts. `verdicts` has a row for each case, with a verdict for each model."""
    table = Table("Slide", "Simulated raters", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for verdict in verdicts[0]:
        table.add_column(verdict.model.name)
    split = misses_consensus(ratings.counts, ratings.task)
    rows = zip(ratings.cases, ratings.counts, split, verdicts, strict=True)
    for case, counts, no_consensus, row in islice(rows, SHOWN):
        votes = [
            f"{counts[index]}×{ratings.answer_names[index]}" for index in (-counts).argsort() if counts[index]
        ]
        agreement = "unanimous" if len(votes) == 1 else "no consensus" if no_consensus else "consensus"
        table.add_row(case, f"{' '.join(votes)}\n{agreement}", *map(_cell, row))
        table.add_section()
    flagged = sum(row[0].flagged for row in verdicts)
    table.caption = f"{verdicts[0][0].model.name} flagged {flagged} of all {len(verdicts)} slides."
    return table


def small_focus_summary(case: str, verdicts: Sequence[Verdict]) -> Text:
    """Say what each model made of the slide of real size."""
    lines = [
        Text(
            f"\n{case} is of real size: two cores of {LARGE_CORE_MM} mm in {verdicts[0].slide.tiles} tiles, "
            f"with one focus of cancer, {FOCUS_MM} mm long."
        )
    ]
    for verdict in verdicts:
        found = "".join(f" {reason.message}" for reason in verdict.reasons if reason.place)
        lines.append(
            Text.assemble(f"- {verdict.model.name}: {verdict.grade}, ", status(verdict), f".{found}")
        )
    return Text("\n").join(lines)


def _cell(verdict: Verdict) -> Text:
    shares = verdict.distribution
    grade = f"{verdict.grade} {max(shares.values()):.0%}" if shares else "no grade"
    why = ", ".join(_SHORT_REASONS.get(reason.code, reason.code) for reason in verdict.reasons)
    return Text.assemble(grade, "\n", status(verdict), (f"\n{why}" if why else "", "dim"))
