"""The latent space: its raters, and its grades (Figure 5 of Linmans et al. 2024)."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch

from gradepanel_training.agreement import rater_lean
from gradepanel_training.evaluation.latent_map import REACH, LatentMap
from gradepanel_training.pages.plot_style import BLUE, GREY, WIDTH, name_dots, name_ticks, shorten
from gradepanel_training.ratings.ratings import Ratings


def raters_in_latent_space(latents: LatentMap, ratings: Ratings) -> Figure:
    figure = Figure(figsize=(9, 4.8))
    axes, centres = figure.subplots(), latents.positions.mean(axis=1)
    axes.scatter(
        latents.positions[..., 0], latents.positions[..., 1], s=5, color=GREY, alpha=0.2, linewidths=0
    )
    lean = rater_lean(ratings.answers, len(ratings.task.classes))[latents.raters]
    if (ratings.task.ordinal or len(ratings.task.classes) == 2) and np.isfinite(lean).any():
        dots = axes.scatter(
            centres[:, 0],
            centres[:, 1],
            s=60,
            c=np.nan_to_num(lean),
            cmap="coolwarm",
            norm=CenteredNorm(),
            edgecolors=GREY,
            zorder=3,
        )
        figure.colorbar(dots, label="Grades above the other raters, on average")
    else:
        axes.scatter(centres[:, 0], centres[:, 1], s=60, color=BLUE, zorder=3)
    name_dots(axes, centres, [ratings.raters[rater] for rater in latents.raters])
    axes.set(xlabel="First axis (standard deviations of the prior)", ylabel="Second axis")
    return figure


def grades_in_latent_space(latents: LatentMap, ratings: Ratings) -> Figure:
    classes, cases = ratings.task.classes, len(latents.grades)
    if ratings.task.ordinal or len(classes) > 10:
        colours = colormaps["viridis"](np.linspace(0.1, 1, len(classes)))
    else:
        colours = colormaps["tab10"](np.arange(len(classes)))
    figure = Figure(figsize=(min(WIDTH, max(2.2 * cases, 4.5)), 3.9))
    maps, bars = figure.subplots(2, cases, height_ratios=[2, 1], sharey="row", squeeze=False)
    for above, below, grades, votes in zip(maps, bars, latents.grades, latents.votes, strict=True):
        above.imshow(colours[grades], origin="lower", extent=(-REACH, REACH, -REACH, REACH))
        _prior_contours(above)
        below.bar(range(len(classes)), votes[: len(classes)], color=colours)
        below.locator_params(axis="y", integer=True, nbins=4)
        name_ticks(below, classes)
    maps[0].set_ylabel("Model's grade over z")
    bars[0].set_ylabel("Raters' votes")
    handles = [Patch(color=colour) for colour in colours]
    figure.legend(handles, [shorten(name) for name in classes], loc="outside upper center", ncols=8)
    return figure


def _prior_contours(axes: Axes) -> None:
    for deviations in (1, 2):
        axes.add_patch(Circle((0, 0), deviations, fill=False, color="white", linewidth=0.9))
    axes.set(xticks=[-2, 0, 2], yticks=[-2, 0, 2])
