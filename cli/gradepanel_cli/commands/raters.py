"""`gradepanel raters`: who rated what, and how far they agree."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import rich.box
import rich.table
import typer
from rich.console import Console

from gradepanel_cli.options import TaskOption
from gradepanel_cli.progress import stderr
from gradepanel_cli.table_options import Table, load_table, takes_table

if TYPE_CHECKING:
    from gradepanel.tasks.task import Task
    from gradepanel_training.agreement.figures import AgreementReport, Estimate

SHOWN = 10


@takes_table
def raters(
    table: Table,
    task: TaskOption,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every rater, pair and case as JSON.")
    ] = False,
    html: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Also write a page with each pair's agreement and each lean."),
    ] = None,
) -> None:
    """Show who rated what, how far they agree, and which cases divide them."""
    from gradepanel_training.ratings.report import agreement_report

    if html and html.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("end the page's name in .html.", param_hint="--html")
    ratings = load_table(table, task)
    report = agreement_report(ratings)
    if html:
        from gradepanel_training.pages.raters_page import write_raters_page

        write_raters_page(report, ratings.task, table.path.name, html)
        stderr.print(f"The page is in {html}")
    if as_json:
        typer.echo(report.model_dump_json())
    else:
        _print_report(report, ratings.task)


def _print_report(report: "AgreementReport", task: "Task") -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    compared = report.unanimous_share is not None
    for section in (_overall, _per_rater, _pairs, _consensus, _hardest) if compared else (_per_rater,):
        if (table := section(report, task)).row_count:
            console.print(table)
    if not compared:
        console.print("No case has two ratings, so there is no agreement to measure.")
    elif report.raters is None:
        console.print("Vote counts name no raters, so there are no pairs, leans or STAPLE grades.")


def _overall(report: "AgreementReport", task: "Task") -> rich.table.Table:
    from gradepanel_training.agreement.figures import overall_figures

    rows = [(name, *_cells(estimate, style)) for name, estimate, style in overall_figures(report, task)]
    return _table("Agreement, with 95% intervals by patient", ("Measure", "Value", "Interval"), rows)


def _per_rater(report: "AgreementReport", task: "Task") -> rich.table.Table:
    rows = []
    for rater in report.per_rater:
        favoured, estimate = rater.main_lean(task)
        lean, interval = _cells(estimate, "+z.2f" if task.ordinal else "+z.0%")
        rated = f"{rater.ratings:,} ({rater.participation:.0%})"
        alpha = _cells(rater.mean_alpha(task), "z.2f")
        rows.append((rater.rater, rated, *alpha, f"{favoured} {lean}" if favoured else lean, interval))
    title = f"Raters, with their mean {_scale(task)} alpha" + (" and lean in grades" if task.ordinal else "")
    headers = ("Rater", "Cases", "Alpha", "Interval", "Lean" if task.ordinal else "Leans to", "Interval")
    return _table(title, headers, rows)


def _pairs(report: "AgreementReport", task: "Task") -> rich.table.Table:
    ranked = sorted(
        (pair for pair in report.pairs if pair.alpha(task)[0] is not None),
        key=lambda pair: -(pair.alpha(task)[0] or 0),
    )
    rows = [(" and ".join(pair.raters), f"{pair.cases:,}", *_cells(pair.alpha(task))) for pair in ranked]
    if len(rows) > SHOWN + 1:
        rows[SHOWN // 2 : -SHOWN // 2] = [(f"{len(rows) - SHOWN:,} more, in --json", "", "", "")]
    headers = ("Raters", "Shared cases", f"Alpha, {_scale(task)}", "Interval")
    return _table("Pairs, closest first", headers, rows)


def _consensus(report: "AgreementReport", task: "Task") -> rich.table.Table:
    rules = {f"{task.consensus:.0%} rule": "agreed"} | _rules(report)
    grades = [[getattr(case, rule) for case in report.per_case] for rule in rules.values()]
    rows = [
        (grade or "(no consensus)", *(f"{found.count(grade):,}" for found in grades))
        for grade in (*report.grades, None)
    ]
    return _table("Cases by consensus grade", ("Grade", *rules), rows)


def _hardest(report: "AgreementReport", task: "Task") -> rich.table.Table:
    from gradepanel_training.agreement.figures import hardest_cases

    rules = _rules(report)
    rows = [
        (
            case.case,
            ", ".join(f"{grade} ({votes})" for grade, votes in case.votes.items() if votes),
            f"{case.difficulty:.2f}",
            *(getattr(case, rule) or "–" for rule in rules.values()),
        )
        for case in hardest_cases(report, SHOWN)
    ]
    return _table("Hardest cases", ("Case", "Votes", "Difficulty", *rules), rows)


def _rules(report: "AgreementReport") -> dict[str, str]:
    """Return headers, and the fields of a case that they show."""
    rules = {"Majority": "majority"} | ({"STAPLE": "staple"} if report.per_rater else {})
    return rules | ({"In table": "consensus"} if any(case.consensus for case in report.per_case) else {})


def _table(title: str, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> rich.table.Table:
    table = rich.table.Table(
        title=title, title_justify="left", title_style="bold", box=rich.box.SIMPLE_HEAD, collapse_padding=True
    )
    for at, header in enumerate(headers):
        table.add_column(header, justify="right" if at else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _scale(task: "Task") -> str:
    return "ordinal" if task.ordinal else "nominal"


def _cells(estimate: "Estimate", style: str = "z.3f") -> tuple[str, str]:
    from gradepanel_training.agreement.figures import as_words

    return as_words(estimate, style)
