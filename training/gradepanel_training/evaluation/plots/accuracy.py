"""ROC curves, with the grade that a model really gives and each rater as points on them."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gradepanel_training.evaluation.diagnostic_accuracy import Boundary
from gradepanel_training.evaluation.rater_comparison import RaterComparison
from gradepanel_training.pages.plot_style import GREY, line_colours, shorten, small_multiples


def roc_curves(
    methods: Mapping[str, Mapping[str, Boundary]], leading: str, raters: RaterComparison | None
) -> Figure | None:
    """Plot the ROC curves. `raters` must have been scored against the reference that the curves were."""
    drawn = {name: boundary for name, boundary in methods.get(leading, {}).items() if boundary.roc}
    if not drawn:
        return None
    titles = [shorten(name) + " or above" * (len(each.positive) > 1) for name, each in drawn.items()]
    figure, grid = small_multiples(titles, "1 − specificity", "Sensitivity")
    colours = line_colours(list(methods))
    width, height = figure.get_size_inches()
    figure.set_size_inches(max(width, 5.2), max(height + 0.2, 5.4 * (len(drawn) == 1)))
    for axes, (name, boundary) in zip(grid, drawn.items(), strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        for method, boundaries in methods.items():
            style, weight = "--" if method == "auto" else "-", 1.8 if method == leading else 0.9
            across, up = np.transpose(boundaries[name].roc)
            axes.plot(across, up, style, color=colours[method], linewidth=weight, label=method)
        _mark_grade(axes, boundary, leading, colours[leading])
        if raters:
            _mark_raters(axes, raters, name)
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        axes.grid(alpha=0.25)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    labelled = {
        label: handle
        for axes in grid
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        labelled.values(), labelled, loc="outside upper center", ncols=round(figure.get_figwidth() / 1.9)
    )
    return figure


def _mark_grade(axes: Axes, boundary: Boundary, method: str, colour: str) -> None:
    (up, *height), (across, *width) = (
        np.array([share.mean, share.low, share.high], float)
        for share in (boundary.sensitivity, boundary.specificity)
    )
    axes.plot(1 - np.array(width), [up, up], [1 - across] * 2, height, color="black", linewidth=0.8, zorder=4)
    axes.plot(1 - across, up, "D", color=colour, mec="black", zorder=5, label=f"Grade of {method}")


def _mark_raters(axes: Axes, comparison: RaterComparison, name: str) -> None:
    keys = f"sensitivity_{name}", f"specificity_{name}"
    each = [matched.raters for matched in comparison.by_rater.values() if keys[0] in matched.raters]
    for rows, marker, size, label in (
        (each, "o", 3.5, "A rater"),
        ([comparison.raters], "s", 6, "All raters"),
    ):
        if rows:
            up, across = np.array([[row[key].mean for row in rows] for key in keys], float)
            face = "white" if rows is each else GREY
            axes.plot(1 - across, up, marker, color=GREY, mfc=face, markersize=size, zorder=3, label=label)
