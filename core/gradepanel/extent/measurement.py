"""From a map of patterns to a case's extent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gradepanel.bags.cells import SlideCells
from gradepanel.extent.extent import NO_TUMOUR, Extent, Piece, Range, Ranges
from gradepanel.extent.gleason_score import gleason_score
from gradepanel.extent.pieces import Pieces, find_pieces
from gradepanel.extent.tumour_cells import filling_levels
from gradepanel.maps.pattern_map import PatternMap, tumour_shares
from gradepanel.reasons import Place
from gradepanel.tasks.patterns import has_gleason_patterns
from gradepanel.tasks.task import Task
from gradepanel.values import Bools, Floats

CRUMB_MM2 = 0.03
"""A smaller piece with no tumour adds to the tissue's area, but not to its length."""
_MIDDLE = 0.05, 0.95


def score_of(patterns: PatternMap, areas: Floats | None = None) -> str | None:
    """Return the map's Gleason score, or that of some other `areas` of its classes, if it may give one."""
    if "shares" not in patterns.measures or not has_gleason_patterns(patterns.task):
        return None
    return gleason_score((patterns.areas(patterns.shares) if areas is None else areas).tolist())


def counted_gap_mm(task: Task) -> float:
    return np.inf if task.tumour_gap_mm == "any" else task.tumour_gap_mm


def measure(patterns: PatternMap, task: Task, only: int | None = None) -> Extent:
    """Measure the case, or `only` one of its slides. The `task` says how gaps count."""
    slides = [
        _Slide(number, cells, patterns, counted_gap_mm(task))
        for number, cells in enumerate(patterns.slides)
        if only in (None, number)
    ]
    pieces = tuple(piece for slide in slides for piece in slide.pieces_found())
    tissue_mm2 = sum(slide.cells.tissue_mm2 for slide in slides)
    tissue = Extent(
        tissue_mm2=round(tissue_mm2, 4),
        tissue_length_mm=round(sum(piece.length_mm for piece in pieces), 2),
        tumour_gap_mm=task.tumour_gap_mm,
        pieces=pieces,
    )
    if not patterns.measures:
        return tissue

    readings = [patterns.shares, *patterns.opinions]
    areas = np.array([sum(patterns.areas(each, slide.cells.rows) for slide in slides) for each in readings])
    totals, values, ranges = areas.sum(axis=1), dict[str, object](), dict[str, object]()
    if "tumour_mm2" in patterns.measures:
        values["tumour_mm2"], ranges["tumour_mm2"] = _with_range(totals, 4)
    if "tumour_length_mm" in patterns.measures:
        lengths = [sum(slide.tumour_lengths(each).sum() for slide in slides) for each in readings]
        values["tumour_length_mm"], ranges["tumour_length_mm"] = _with_range(np.array(lengths), 2)
    if "shares" in patterns.measures:
        counted = np.append(True, totals[1:] > 0)
        shares = areas[counted] / np.maximum(totals[counted, None], 1e-12)
        each = dict(zip(patterns.task.classes[1:], (_with_range(own, 4) for own in shares.T), strict=True))
        values |= {"shares": {name: pair[0] for name, pair in each.items()}}
        values |= {"score": score_of(patterns, areas[0])}
        ranges["shares"] = {name: pair[1] for name, pair in each.items()} if totals[0] else None
        if has_gleason_patterns(patterns.task):
            ranges["scores"] = _shares_of([score_of(patterns, own) or NO_TUMOUR for own in areas[1:]])
    if patterns.unfamiliar is not None:
        strange = sum((patterns.tile_mm2 * patterns.unfamiliar)[slide.cells.rows].sum() for slide in slides)
        values["unfamiliar_share"] = round(float(strange / max(tissue_mm2, 1e-12)), 3)
    values["ranges"] = Ranges.model_validate(ranges | {"opinions": len(patterns.opinions)})
    return tissue.model_copy(update=values)


@dataclass(frozen=True, eq=False)
class _Slide:
    number: int
    cells: SlideCells
    patterns: PatternMap
    gap_mm: float

    @cached_property
    def _pieces(self) -> Pieces:
        return find_pieces(self.cells)

    @cached_property
    def _levels(self) -> Floats:
        return filling_levels(self.cells, tumour_shares(self.patterns.shares[self.cells.rows]))

    def tumour_lengths(self, shares: Floats) -> Floats:
        """Return the tumour's length in each piece, by one reading of the case's tiles."""
        return self._pieces.lengths_mm(self._tumour(shares), self.gap_mm)

    def pieces_found(self) -> Iterator[Piece]:
        pieces, patterns, cells = self._pieces, self.patterns, self.cells
        tumour_mm: Floats = np.zeros(pieces.count)
        areas = np.zeros((pieces.count, len(patterns.task.classes) - 1))
        if patterns.measures:
            tumour_mm, own = self.tumour_lengths(patterns.shares), patterns.shares[cells.rows]
            tumour = cells.areas * self._tumour(patterns.shares)
            mix = own[:, 1:] / np.maximum(tumour_shares(own), 1e-12)[:, None]
            areas = np.column_stack([pieces.totals(tumour * share[:, None, None]) for share in mix.T])
        centres = np.column_stack([each.ravel()[pieces.cells] for each in cells.centres])
        starts, lengths = np.searchsorted(pieces.piece, np.arange(pieces.count + 1)), pieces.lengths_mm()
        for piece in np.flatnonzero((pieces.totals(cells.areas) >= CRUMB_MM2) | (tumour_mm > 0)).tolist():
            points = centres[starts[piece] : starts[piece + 1]]
            x, y = np.rint(points.min(axis=0) - np.divide(cells.cell_size, 2)).astype(int).tolist()
            width, height = np.rint(np.ptp(points, axis=0) + cells.cell_size).tolist()
            has_length = "tumour_length_mm" in patterns.measures
            yield Piece(
                place=Place(slide=self.number, x=x, y=y, width=width, height=height),
                length_mm=round(lengths[piece], 2),
                tumour_length_mm=round(tumour_mm[piece], 2) if has_length else None,
                score=score_of(patterns, areas[piece]),
            )

    def _tumour(self, shares: Floats) -> Bools:
        return self._levels < tumour_shares(shares[self.cells.rows])[:, None, None]


def _with_range(values: Floats, decimals: int) -> tuple[float, Range]:
    """Return the first value, and the range of the others, which is widened to hold it."""
    value, ends = float(values[0]), np.quantile(values[1:], _MIDDLE).tolist() if len(values) > 1 else []
    low, high = (round(end([value, *ends]), decimals) for end in (min, max))
    return round(value, decimals), Range(low=low, high=high)


def _shares_of(scores: Sequence[str]) -> dict[str, float]:
    return {score: round(count / len(scores), 3) for score, count in Counter(scores).most_common()}
