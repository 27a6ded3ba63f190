"""What the report's plots have in common."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gradepanel.values import Floats

WIDTH = 10.0
BLUE, ORANGE, GREY = "#2b6a99", "#c8551b", "#55626d"
MOST_NAMES = 40
"""Beyond this many raters or classes, their names would cover each other."""
_METHOD_COLOURS = {
    "majority": "#e69f00",
    "consensus": "#8c6d4f",
    "hod": "#009e73",
    "panel": "#cc79a7",
    "ldm": "#0072b2",
    "cldm": "#56b4e9",
}


@contextmanager
def report_style() -> Iterator[None]:
    """Apply the report's style to the figures that are made inside this block.

    Figures must be saved inside it too, since their tick labels are made only then.
    """
    with (
        warnings.catch_warnings(),
        rc_context(
            {
                "text.parse_math": False,  # A user's "$" is text.
                "font.size": 9,
                "axes.titlesize": 9.5,
                "axes.spines.top": False,
                "axes.spines.right": False,
                "legend.frameon": False,
                "figure.constrained_layout.use": True,
            }
        ),
    ):
        # The tables show the names that the plots' font can't.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def method_colour(method: str) -> str:
    return _METHOD_COLOURS.get(method, "#1d2730")


def line_colours(rows: Sequence[str]) -> dict[str, str]:
    """Return a colour for each row.

    Methods keep their own colours. Rows of one method, as of several encoders, take them in turn.
    """
    if len(rows) == 1 or not _METHOD_COLOURS.keys().isdisjoint(rows):
        return {row: method_colour(row) for row in rows}
    return dict(
        zip(rows, cycle(("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#8c6d4f", "#56b4e9")), strict=False)
    )


def shorten(name: str) -> str:
    return name if len(name) <= 16 else f"{name[:8]}…{name[-7:]}"


def small_multiples(titles: Sequence[str], across: str, up: str) -> tuple[Figure, list[Axes]]:
    """Make square axes on one scale, in rows of up to five."""
    columns = math.ceil(len(titles) / math.ceil(len(titles) / 5))
    rows, side = math.ceil(len(titles) / columns), min(WIDTH / columns, 3.2)
    figure = Figure(figsize=(max(side * columns, 4.5), (side + 0.3) * rows + 0.4))
    grid = list(figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).flat)
    for axes, title in zip(grid, titles, strict=False):
        axes.set(title=title, box_aspect=1)
        axes.tick_params(labelbottom=True)
    for axes in grid[len(titles) :]:
        axes.remove()
    figure.supxlabel(across, fontsize="medium")
    figure.supylabel(up, fontsize="medium")
    return figure, grid[: len(titles)]


def name_dots(axes: Axes, points: Floats, names: Sequence[str]) -> None:
    """Write the dots' names in a column at each side, with a line to each dot, because dots crowd and names
    beside them collide.
    """
    if len(names) > MOST_NAMES:
        return
    axes.margins(x=0.35)
    halves = np.array_split(points[:, 0].argsort(), 2)
    for half, edge, side, anchor in zip(halves, (0.16, 0.84), ("right", "left"), (1, 0), strict=True):
        heights = np.linspace(0, 1, len(half) + 2)[1:-1]
        for dot, height in zip(half[points[half, 1].argsort()], heights, strict=True):
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "relpos": (anchor, 0.5)}
            axes.annotate(
                shorten(names[dot]),
                points[dot],
                (edge, height),
                textcoords="axes fraction",
                arrowprops=line,
                ha=side,
                va="center",
                size=8,
                zorder=2,
            )


def name_ticks(axes: Axes, classes: Sequence[str]) -> None:
    if len(classes) <= MOST_NAMES:
        axes.set_xticks(range(len(classes)), [shorten(name) for name in classes], rotation=90, fontsize=8)
