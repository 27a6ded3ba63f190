"""Each rater's lean, with its interval."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gradepanel.tasks.task import Task
from gradepanel_training.agreement.figures import Estimate, RaterFigures
from gradepanel_training.pages.plot_style import BLUE, GREY, ORANGE, shorten


def is_clear(lean: Estimate, stretch: float = 1) -> bool:
    """Return whether a lean's interval leaves out zero, when each end lies `stretch` times as far from the
    lean.
    """
    value, interval = lean
    if value is None or interval is None:
        return False
    low, high = (end + (stretch - 1) * (end - value) for end in (interval.low, interval.high))
    return low > 0 or high < 0


def lean_plot(raters: Sequence[RaterFigures], task: Task) -> Figure | None:
    """Draw the leans, if they lie along one axis: the classes have an order, or there are two."""
    last = task.classes[-1]
    if task.ordinal:
        leans = [(rater.lean, rater.lean_interval) for rater in raters]
        across = "Grades below (−) or above (+) colleagues on the same cases"
    else:
        leans = [(rater.lean_by_grade[last], rater.lean_by_grade_interval[last]) for rater in raters]
        across = f"Says {shorten(last)} less (−) or more (+) often than colleagues on the same cases"
    if (task.classes[2:] and not task.ordinal) or all(lean is None for lean, _ in leans):
        return None
    figure = Figure(figsize=(7.5, 0.8 + 0.24 * len(raters)))
    axes = figure.subplots()
    axes.axvline(0, color=GREY, linewidth=0.8)
    for row, (lean, interval) in enumerate(leans):
        if lean is None:
            continue
        colour = (ORANGE if lean > 0 else BLUE) if is_clear((lean, interval)) else GREY
        axes.plot(lean, row, "o", color=colour, fillstyle="full" if interval else "none")
        if interval:
            axes.hlines(row, interval.low, interval.high, color=colour)
    reach = max(*map(abs, axes.get_xlim()), 0.1)
    axes.set(xlim=(-reach, reach), ylim=(len(raters) - 0.5, -0.5), xlabel=across)
    axes.set_yticks(range(len(raters)), [shorten(rater.rater) for rater in raters])
    axes.grid(axis="y", alpha=0.2)
    if not task.ordinal:
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
