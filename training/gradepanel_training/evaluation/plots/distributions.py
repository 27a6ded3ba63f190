"""Predicted distributions beside the raters' own (Figures 3, 4 and 7 of Linmans et al. 2024)."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from gradepanel.scoring.divergence import vote_shares
from gradepanel.triage.assessment import entropy
from gradepanel_training.evaluation.held_out_predictions import HeldOut
from gradepanel_training.pages.plot_style import GREY, WIDTH, method_colour, name_ticks, small_multiples
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.scoring.figures import hard_from, panel_entropy


def entropy_scatter(ratings: Ratings, methods: Mapping[str, HeldOut]) -> Figure | None:
    theirs = panel_entropy(ratings)
    if not methods or not np.isfinite(theirs).any():
        return None
    figure, grid = small_multiples(
        list(methods), "Entropy of the raters' grades (nats)", "Model's entropy (nats)"
    )
    most, faint = np.log(len(ratings.task.classes)), float(np.clip(100 / len(theirs), 0.1, 0.6))
    for axes, (name, held_out) in zip(grid, methods.items(), strict=True):
        ours = entropy(held_out.scored.distribution)
        axes.plot([0, most], [0, most], color=GREY, linewidth=0.6)
        axes.axvline(hard_from(theirs), color=GREY, linewidth=0.8, linestyle="--")
        axes.scatter(theirs, ours, s=12, color=method_colour(name), alpha=faint, linewidths=0)
    return figure


def example_distributions(ratings: Ratings, methods: Mapping[str, HeldOut], seed: int) -> Figure | None:
    """Plot a random case from each third of the raters' entropy. No model has a say in which."""
    classes = ratings.task.classes
    shares, random = vote_shares(ratings.counts, len(classes)), np.random.default_rng(seed)
    graded = random.permutation(np.flatnonzero(np.isfinite(shares[:, 0])))
    thirds = np.array_split(graded[np.argsort(entropy(shares[graded]), kind="stable")], 3)
    cases = [int(random.choice(third)) for third in thirds if len(third)]
    if not methods or not cases:
        return None
    columns, positions = 1 + len(methods), np.arange(len(classes))
    figure = Figure(figsize=(min(WIDTH, 2.6 * columns), 1.5 * len(cases) + 0.8))
    grid = figure.subplots(len(cases), columns, sharex=True, sharey=True, squeeze=False)
    for (first, *others), case in zip(grid, cases, strict=True):
        first.bar(positions, shares[case], color="#9aa7b1")
        first.set(ylim=(0, 1.05), ylabel=f"Table row {ratings.rows[case]}" if ratings.rows else "Share")
        for axes, (name, held_out) in zip(others, methods.items(), strict=True):
            axes.bar(positions, held_out.scored.distribution[case], color=method_colour(name), alpha=0.55)
            offsets = np.linspace(-0.25, 0.25, held_out.opinions.shape[1])
            axes.plot(
                positions + offsets[:, None], held_out.opinions[case], ".", color="#1d2730", markersize=2.5
            )
    for top, bottom, title in zip(grid[0], grid[-1], ["Raters", *methods], strict=True):
        top.set_title(title)
        name_ticks(bottom, classes)
    return figure
