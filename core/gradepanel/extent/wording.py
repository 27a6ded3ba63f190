"""An extent in words, for a terminal, a picture or a page."""

from collections.abc import Iterator
from typing import Literal

from gradepanel.extent.extent import Extent, Range

NOTABLE_UNFAMILIAR = 0.1


def describe_extent(extent: Extent) -> Iterator[str]:
    """Yield a sentence for each thing that was measured, with the range of the opinions in brackets."""
    pieces = f"{len(extent.pieces)} piece{'' if len(extent.pieces) == 1 else 's'}"
    yield f"Tissue: {extent.tissue_length_mm:.1f} mm in {pieces}, {extent.tissue_mm2:.2f} mm²."
    if (ranges := extent.ranges) is None:
        return
    sizes = [
        with_range(value, spread, decimals, unit)
        for value, spread, decimals, unit in (
            (extent.tumour_length_mm, ranges.tumour_length_mm, 1, " mm"),
            (extent.tumour_mm2, ranges.tumour_mm2, 2, " mm²"),
        )
        if value is not None
    ]
    gaps = f" {describe_gaps(extent.tumour_gap_mm)}" if extent.tumour_length_mm else ""
    yield f"Tumour: {', '.join(sizes)}.{gaps}"
    if extent.shares and ranges.shares and len(extent.shares) > 1:
        each = (f"{name} {as_percent(share, ranges.shares[name])}" for name, share in extent.shares.items())
        yield f"Of the tumour: {', '.join(each)}."
    if ranges.scores and (extent.score or len(ranges.scores) > 1):
        votes = ", ".join(f"{score} {share:.0%}" for score, share in ranges.scores.items())
        yield f"Gleason score by area: {extent.score or 'none'}. Of {ranges.opinions} opinions: {votes}."
    if (extent.unfamiliar_share or 0) >= NOTABLE_UNFAMILIAR:
        yield f"{extent.unfamiliar_share:.0%} of the tissue is unlike what the map learnt from."


def describe_gaps(gap_mm: float | Literal["any"]) -> str:
    if gap_mm == "any":
        return "The length runs from the first focus to the last in each piece."
    if gap_mm:
        return f"The length includes gaps of up to {gap_mm:g} mm."
    return "The length leaves out gaps between foci."


def as_percent(share: float, spread: Range | None) -> str:
    return with_range(100 * share, spread and Range(low=100 * spread.low, high=100 * spread.high), 0, "%")


def with_range(value: float, spread: Range | None, decimals: int, unit: str) -> str:
    """Return a figure and, if its ends differ, its range. What is there is never rounded to nothing."""

    def text(number: float) -> str:
        least = 10**-decimals
        return f"<{least:.{decimals}f}" if 0 < number <= least / 2 else f"{number:.{decimals}f}"

    if spread is None or text(spread.low) == text(spread.high):
        return f"{text(value)}{unit}"
    return f"{text(value)}{unit} ({text(spread.low)} to {text(spread.high)})"
