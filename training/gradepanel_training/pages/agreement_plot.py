"""A map's measurements against the reference's: each case, and its difference as Bland and Altman draw it."""

import numpy as np
from matplotlib.figure import Figure

from gradepanel.maps.validation import MapValidation
from gradepanel_training.pages.plot_style import BLUE, GREY, ORANGE, WIDTH, shorten

_MOST_PANELS = 5
_NAMES = {"tumour_length_mm": "Tumour length, mm", "tumour_mm2": "Tumour area, mm²"}


def measurement_name(key: str) -> tuple[str, int]:
    """Return the name of one of a validation's `agreement`, and the factor that gives its unit."""
    return (_NAMES[key], 1) if key in _NAMES else (f"Share of {shorten(key)}, %", 100)


def agreement_plot(validation: MapValidation) -> Figure | None:
    if not (shown := list(validation.agreement.items())[:_MOST_PANELS]):
        return None
    side = min(WIDTH / len(shown), 3.2)
    figure = Figure(figsize=(side * len(shown), 2 * side + 0.3))
    for (above, below), (key, agreement) in zip(
        figure.subplots(2, len(shown), squeeze=False).T, shown, strict=True
    ):
        name, factor = measurement_name(key)
        reference, mapped = factor * np.array(agreement.points).T
        ends = np.array([-0.04, 1.04]) * (100 if factor > 1 else max(reference.max(), mapped.max(), 0.1))
        above.plot(ends, ends, color=GREY, linewidth=0.7)
        above.scatter(reference, mapped, 12, BLUE, alpha=0.6, linewidths=0)
        above.set(title=name, xlim=ends, ylim=ends, xlabel="Reference", box_aspect=1)
        below.axhline(factor * agreement.bias, color=ORANGE, linewidth=1)
        for limit in agreement.limits:
            below.axhline(factor * limit, color=ORANGE, linewidth=0.8, linestyle="--")
        below.axhline(0, color=GREY, linewidth=0.7)
        below.scatter((reference + mapped) / 2, mapped - reference, 12, BLUE, alpha=0.6, linewidths=0)
        below.set(xlim=ends, xlabel="Mean of the two", box_aspect=1)
    figure.axes[0].set_ylabel("Map")
    figure.axes[len(shown)].set_ylabel("Map less reference")
    return figure
