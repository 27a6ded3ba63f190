"""`gradepanel raters`: who rated what, and how far they agree."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import rich.box
import rich.table
import typer
from rich.console import Console

from gradepanel_cli.options import TaskOption
from gradepanel_cli.table_options import Table, load_table, takes_table

if TYPE_CHECKING:
    from gradepanel.tasks.task import Task
    from gradepanel_training.ratings.report import AgreementReport

SHOWN = 10


@takes_table
def raters(
    table: Table,
    task: TaskOption,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every rater, pair and case as JSON.")
    ] = False,
) -> None:
    """Show who rated what, how far they agree, and which cases divide them."""
    from gradepanel_training.ratings.report import agreement_report

    ratings = load_table(table, task)
    report = agreement_report(ratings)
    if as_json:
        typer.echo(report.model_dump_json())
        return
    console = Console(markup=False, highlight=False, emoji=False)
    if report.pairs:
        for section in (_overall, _per_rater, _pairs, _consensus, _hardest):
            console.print(section(report, ratings.task))
    else:
        console.print(_per_rater(report, ratings.task))
        console.print("No case has two ratings, so there is no agreement to measure.")


def _overall(report: "AgreementReport", task: "Task") -> rich.table.Table:
    rows = [("Krippendorff's alpha, nominal", _figure(report.alpha_nominal, ".4f"))]
    if task.ordinal:
        rows.append(("Krippendorff's alpha, ordinal", _figure(report.alpha_ordinal, ".4f")))
    even = len({sum(case.votes.values()) for case in report.per_case}) == 1
    rows += [
        ("Fleiss' kappa", _figure(report.fleiss_kappa, ".4f") if even else "has gaps"),
        ("Unanimous, of cases rated twice or more", _figure(report.unanimous_share, ".1%")),
        (f"Cases short of {task.consensus:.0%} consensus", _figure(report.split_share, ".1%")),
    ]
    return _table("Agreement", ("Measure", "Value"), rows)


def _per_rater(report: "AgreementReport", task: "Task") -> rich.table.Table:
    rows = []
    for rater in report.per_rater:
        favoured, excess = max(rater.lean_by_grade.items(), key=lambda item: item[1] or 0)
        lean = _figure(rater.lean, "+.2f") if task.ordinal or not excess else f"{favoured} {excess:+.1%}"
        alpha = rater.mean_alpha_ordinal if task.ordinal else rater.mean_alpha_nominal
        rows.append((rater.rater, f"{rater.ratings:,}", f"{rater.participation:.0%}", _figure(alpha), lean))
    lean_header = "Lean, in grades" if task.ordinal else "Leans to"
    return _table("Raters", ("Rater", "Ratings", "Of cases", f"Mean {_scale(task)} alpha", lean_header), rows)


def _pairs(report: "AgreementReport", task: "Task") -> rich.table.Table:
    alphas = [(pair.alpha_ordinal if task.ordinal else pair.alpha_nominal, pair) for pair in report.pairs]
    ranked = sorted(((alpha, pair) for alpha, pair in alphas if alpha is not None), key=lambda each: -each[0])
    rows = [(" and ".join(pair.raters), f"{pair.cases:,}", _figure(alpha)) for alpha, pair in ranked]
    if len(rows) > SHOWN + 1:
        rows[SHOWN // 2 : -SHOWN // 2] = [(f"{len(rows) - SHOWN:,} more, in --json", "", "")]
    return _table("Pairs, closest first", ("Raters", "Shared cases", f"Alpha, {_scale(task)}"), rows)


def _consensus(report: "AgreementReport", task: "Task") -> rich.table.Table:
    rules = {f"{task.consensus:.0%} rule": "agreed"} | _rules(report)
    grades = [[getattr(case, rule) for case in report.per_case] for rule in rules.values()]
    rows = [
        (grade or "(no consensus)", *(f"{found.count(grade):,}" for found in grades))
        for grade in (*report.grades, None)
    ]
    return _table("Cases by consensus grade", ("Grade", *rules), rows)


def _hardest(report: "AgreementReport", task: "Task") -> rich.table.Table:
    rules = _rules(report)
    rows = [
        (
            case.case,
            ", ".join(f"{grade} ({votes})" for grade, votes in case.votes.items() if votes),
            f"{case.difficulty:.2f}",
            *(getattr(case, rule) or "–" for rule in rules.values()),
        )
        for case in sorted(report.per_case, key=lambda case: -case.difficulty)[:SHOWN]
    ]
    return _table("Hardest cases", ("Case", "Votes", "Difficulty", *rules), rows)


def _rules(report: "AgreementReport") -> dict[str, str]:
    """Headers, and the fields of a case that they show."""
    stated = any(case.consensus for case in report.per_case)
    return {"Majority": "majority", "STAPLE": "staple"} | ({"In table": "consensus"} if stated else {})


def _table(title: str, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> rich.table.Table:
    table = rich.table.Table(title=title, title_justify="left", title_style="bold", box=rich.box.SIMPLE_HEAD)
    for at, header in enumerate(headers):
        table.add_column(header, justify="right" if at else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _scale(task: "Task") -> str:
    return "ordinal" if task.ordinal else "nominal"


def _figure(value: float | None, style: str = ".3f") -> str:
    return "–" if value is None else format(value, style)
