"""Rejection curves (Figure 6 of Linmans et al. 2024) and calibration (Figure 3 of Grove et al. 2026)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gradepanel.scoring.kappa import table_kappa
from gradepanel.scoring.votes import misses_consensus
from gradepanel.triage.assessment import entropy
from gradepanel.values import Bools, Floats
from gradepanel_training.pages.plot_style import (
    BLUE,
    GREY,
    ORANGE,
    WIDTH,
    line_colours,
    method_colour,
    shorten,
    small_multiples,
)
from gradepanel_training.scoring.confusion import Confusions, usual_weighting
from gradepanel_training.scoring.figures import auc, confidence_bins, mean
from gradepanel_training.scoring.scored_cases import ScoredCases

REMOVED = np.linspace(0, 0.8, 33)
"""Beyond this, too few cases are left to measure on."""
LEAST_JOINED = 10
"""A line through a bin with fewer predictions would draw noise as a trend."""


def rejection_curves(methods: Mapping[str, Sequence[ScoredCases]]) -> Figure | None:
    if not methods:
        return None
    curves = {name: [_after_rejection(scored) for scored in repeats] for name, repeats in methods.items()}
    titles = list(next(iter(curves.values()))[0])
    figure, colours = Figure(figsize=(WIDTH, 3.4)), line_colours(list(methods))
    for axes, title in zip(figure.subplots(1, len(titles)), titles, strict=True):
        for name, repeats in curves.items():
            curve = np.mean([repeat[title] for repeat in repeats], axis=0)
            axes.plot(REMOVED, curve, "--" if name == "auto" else "-", color=colours[name], label=name)
        axes.set(title=title, xlim=(0, REMOVED[-1]))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(alpha=0.25)
    figure.supxlabel("Cases removed, highest model entropy first", fontsize="medium")
    figure.legend(handles=axes.lines, loc="outside upper center", ncols=len(methods))
    return figure


def _after_rejection(scored: ScoredCases) -> dict[str, Floats]:
    task, reference, grade = scored.ratings.task, scored.ratings.reference, scored.grade
    places = entropy(scored.distribution).argsort(kind="stable").argsort()
    kept = 1.0 * (places < np.ceil((1 - REMOVED[:, None]) * len(places))) * (reference >= 0)
    tables = Confusions(reference, grade, len(task.classes)).summed(kept)
    curves = {
        "Linear kappa" if task.ordinal else "Kappa": table_kappa(tables, usual_weighting(task)),
        "Accuracy": mean(grade == reference, kept),
    }
    if task.boundaries:
        high = task.classes.index(task.boundaries[-1])
        above = scored.distribution[:, high:].sum(axis=1)
        curves[f"AUC for {shorten(task.classes[high])} or above"] = auc(reference >= high, above, kept)
    return curves


def grade_calibration(models: Mapping[str, Sequence[ScoredCases]]) -> Figure | None:
    if not models:
        return None
    figure, grid = small_multiples(list(models), "Confidence", "Grades that equal the reference")
    for axes, repeats in zip(grid, models.values(), strict=True):
        reference = np.tile(repeats[0].ratings.reference, len(repeats))
        right = np.concatenate([scored.grade for scored in repeats]) == reference
        agreement = np.concatenate([scored.agreement for scored in repeats])
        top = np.concatenate([scored.distribution.max(axis=1) for scored in repeats])
        known = reference >= 0
        _reliability(axes, agreement[known], right[known], ORANGE, "Agreement among opinions")
        _reliability(axes, top[known], right[known], BLUE, "Top probability")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def split_calibration(methods: Mapping[str, Sequence[ScoredCases]]) -> Figure | None:
    if not methods:
        return None
    ratings = next(iter(methods.values()))[0].ratings
    several = ratings.counts.sum(axis=1) > 1
    if not several.any():
        return None
    figure, grid = small_multiples(list(methods), "Predicted chance of a split", "Cases that split")
    for axes, (name, repeats) in zip(grid, methods.items(), strict=True):
        split = np.tile(misses_consensus(ratings.counts, ratings.task)[several], len(repeats))
        predicted = np.concatenate([scored.split_probability[several] for scored in repeats])
        _reliability(axes, predicted, split, method_colour(name), name)
    return figure


def _reliability(axes: Axes, chance: Floats, happened: Bools, colour: str, label: str) -> None:
    """Draw a dot for each bin of 0.1, whose area is its share of the cases."""
    chance, happened = chance[np.isfinite(chance)], happened[np.isfinite(chance)]
    _, bins, sizes = np.unique(confidence_bins(chance), return_inverse=True, return_counts=True)
    across, up = np.bincount(bins, chance) / sizes, np.bincount(bins, happened) / sizes
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6, zorder=0)
    joined = sizes >= LEAST_JOINED
    axes.plot(across[joined], up[joined], color=colour, linewidth=0.9, label=label)
    axes.scatter(
        across,
        up,
        s=6 + 250 * sizes / max(len(chance), 1),
        color=colour,
        alpha=0.7,
        linewidths=0,
        clip_on=False,
    )
    axes.set(xlim=(0, 1.03), ylim=(0, 1.03), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
