"""Real and virtual raters (Figures 1 and 2 and Table 3 of Grove et al. 2026)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from gradepanel.values import Floats
from gradepanel_training.agreement import pairwise_alpha
from gradepanel_training.evaluation.estimates import Estimate
from gradepanel_training.evaluation.virtual_panel import RaterOverRuns
from gradepanel_training.pages.plot_style import BLUE, MOST_NAMES, name_dots, shorten
from gradepanel_training.ratings.ratings import Ratings

_MOST_NUMBERED = 20


def agreement_matrix(ratings: Ratings) -> Figure | None:
    alphas = pairwise_alpha(ratings.answers, len(ratings.task.classes), ratings.task.ordinal)
    if not np.isfinite(alphas).any():
        return None
    side = float(np.clip(2 + 0.32 * len(alphas), 3.5, 8.4))
    figure = Figure(figsize=(side + 1.4, side))
    image = _heatmap(
        figure.subplots(),
        alphas,
        ratings.raters,
        ratings.raters,
        ".2f",
        Normalize(),
    )
    kind = "ordinal" if ratings.task.ordinal else "nominal"
    figure.colorbar(image, label=f"Krippendorff's alpha, {kind}", shrink=0.7)
    return figure


def f1_by_label_set(table: Mapping[str, Mapping[str, Estimate]]) -> Figure | None:
    scores = np.array([[cell.mean for cell in row.values()] for row in table.values()], float)
    if not np.isfinite(scores).any():
        return None
    figure = Figure(figsize=(6.5, 4))
    axes = figure.subplots()
    image = _heatmap(axes, scores, list(table), list(table["full"]), ".3f", Normalize(0, 1))
    figure.colorbar(image, label="Macro F1")
    axes.set(xlabel="Labels", ylabel="Model", aspect="auto")
    return figure


def own_against_consensus(raters: Sequence[RaterOverRuns]) -> Figure | None:
    points = [(each, each.own_f1, each.consensus_f1) for each in raters if each.own_f1 and each.consensus_f1]
    if len(points) < 2:
        return None
    figure = Figure(figsize=(9, 5))
    axes = figure.subplots()
    for _, own, shared in points:
        axes.hlines(shared.mean, own.least, own.most, color=BLUE, linewidth=2, alpha=0.15)
        axes.vlines(own.mean, shared.least, shared.most, color=BLUE, linewidth=2, alpha=0.15)
    across, up, cases = np.array([(own.mean, shared.mean, rater.cases) for rater, own, shared in points]).T
    figure.colorbar(axes.scatter(across, up, c=cases, s=45, zorder=3), label="Training cases")
    name_dots(axes, np.column_stack([across, up]), [rater.name for rater, _, _ in points])
    axes.set(xlabel="F1 against the rater's own grades", ylabel="F1 against the reference")
    return figure


def _heatmap(
    axes: Axes, values: Floats, rows: Sequence[str], columns: Sequence[str], style: str, scale: Normalize
) -> AxesImage:
    image = axes.imshow(values, cmap="YlGnBu", norm=scale)
    axes.spines[:].set_visible(False)
    if len(rows) <= MOST_NAMES:
        axes.set_yticks(range(len(rows)), [shorten(name) for name in rows])
        axes.set_xticks(
            range(len(columns)),
            [shorten(name) for name in columns],
            rotation=45,
            ha="right",
            rotation_mode="anchor",
        )
    if len(rows) <= _MOST_NUMBERED:
        for row, column in np.argwhere(np.isfinite(values)):
            value = values[row, column]
            colour = "white" if np.asarray(image.norm(value)) > 0.55 else "black"
            size = 8 if len(rows) <= 12 else 6.5
            axes.text(column, row, format(value, style), ha="center", va="center", size=size, color=colour)
    return image
