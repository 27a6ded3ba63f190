"""The page that `gradepanel raters --html` writes."""

from collections.abc import Sequence
from pathlib import Path
from statistics import NormalDist

from matplotlib import colormaps
from matplotlib.colors import to_hex

from gradepanel.files import renamed_into_place
from gradepanel.tasks.task import Task
from gradepanel_training.agreement import intervals
from gradepanel_training.agreement.figures import (
    AgreementReport,
    Estimate,
    RaterFigures,
    as_words,
    hardest_cases,
    overall_figures,
)
from gradepanel_training.pages.html_page import write_page
from gradepanel_training.pages.plot_style import MOST_NAMES, report_style, shorten
from gradepanel_training.pages.raters_plot import is_clear, lean_plot

HARDEST_CASES = 10


def write_raters_page(report: AgreementReport, task: Task, table_name: str, path: Path) -> None:
    """Write one file that needs no other. Of very many raters, it shows those with the most ratings."""
    busiest = sorted(report.per_rater, key=lambda rater: -rater.ratings)[:MOST_NAMES]
    raters = sorted(busiest, key=lambda rater: _lean_order(rater, task))
    names = {rater.rater for rater in raters}
    pairs = [pair for pair in report.pairs if names.issuperset(pair.raters)]
    with report_style(), renamed_into_place(path) as draft:
        write_page(
            "raters.html",
            draft,
            report=report,
            task=task,
            table_name=table_name,
            overall=overall_figures(report, task),
            raters=raters,
            leaning=_clear_leans(raters, task),
            lean_plot=lean_plot(raters, task),
            pair_of={both: pair for pair in pairs for both in (pair.raters, pair.raters[::-1])},
            ranked_pairs=sorted(
                (pair for pair in pairs if pair.alpha(task)[0] is not None),
                key=lambda pair: pair.alpha(task)[0] or 0,
            ),
            hardest=hardest_cases(report, HARDEST_CASES),
            limits=intervals,
            words=as_words,
            short=shorten,
            is_clear=is_clear,
            alpha_colour=_alpha_colour,
            lean_colour=_lean_colour,
        )


def _lean_order(rater: RaterFigures, task: Task) -> float:
    """Order the raters so that those who lean alike come together, and schools show as blocks among the
    pairs.
    """
    lean = rater.lean if task.ordinal else rater.lean_by_grade[task.classes[-1]]
    return -(lean or 0)


def _clear_leans(raters: Sequence[RaterFigures], task: Task) -> list[tuple[str, str | None, Estimate]]:
    """Return the leans that chance does not explain, the largest first.

    Among twenty raters, one interval leaves out zero by chance, and the page must not lead with that name.
    So each is first stretched by Bonferroni's rule.
    """
    looks = max(len(raters), 1) * (len(task.classes) if task.classes[2:] and not task.ordinal else 1)
    stretch = NormalDist().inv_cdf(0.025 / looks) / NormalDist().inv_cdf(0.025)
    leans = [(rater.rater, *rater.main_lean(task)) for rater in raters]
    clear = [lean for lean in leans if is_clear(lean[2], stretch)]
    return sorted(clear, key=lambda lean: -abs(lean[2][0] or 0))


def _alpha_colour(alpha: float) -> str:
    """Return an alpha's colour.

    Every table has one scale, from 0 to 1. Its darkest colour still bears black text.
    """
    return to_hex(colormaps["YlGnBu"](0.56 * max(alpha, 0) ** 2))


def _lean_colour(excess: float) -> str:
    """Return a lean's colour. Red is more often than colleagues and blue less, in full from 25 points."""
    return to_hex(colormaps["RdBu_r"](0.5 + max(-0.25, min(excess, 0.25))))
