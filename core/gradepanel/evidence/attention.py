"""A case's attention as it falls on one of its slides, measured against the even share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gradepanel.bags.bag import Bag
from gradepanel.bundles.head import Opinions
from gradepanel.errors import GradepanelError
from gradepanel.values import Floats, Ints


class EvidenceError(GradepanelError):
    """Evidence can't be drawn, or can't be written where it was asked for."""


@dataclass(frozen=True, eq=False)
class Attention:
    rows: Floats
    """rows × the slide's tiles, in even shares: 1 is what each tile of the case gets if all get the same."""
    members: tuple[str, ...]
    """Whose each row is. Empty if all opinions share one row."""
    case_tiles: int
    coords: Ints
    tile_size: tuple[float, float]
    canvas: tuple[int, int]

    @cached_property
    def mean(self) -> Floats:
        mean: Floats = self.rows.mean(axis=0)
        return mean

    @cached_property
    def disagreement(self) -> Floats | None:
        """Return, for each tile, a term whose mean over the case is the members' Jensen-Shannon divergence,
        in nats.

        A standard deviation would light up the tiles that every member favours, merely for their size.
        """
        if not self.members:
            return None
        ratio = np.divide(self.rows, self.mean, out=np.ones_like(self.rows), where=self.rows > 0)
        terms: Floats = (self.rows * np.log(ratio)).mean(axis=0).clip(min=0)
        return terms

    def top(self, count: int) -> Ints:
        """Return the indices of the most attended tiles, highest first."""
        return np.argsort(-self.mean, kind="stable")[:count]


def tiles_of(bags: Sequence[Bag], index: int) -> slice:
    """Return one slide's tiles among those of the pooled case."""
    start = sum(len(earlier.features) for earlier in bags[:index])
    return slice(start, start + len(bags[index].features))


def attention_on(bags: Sequence[Bag], opinions: Opinions, index: int = 0) -> Attention:
    """Return one slide's attention. `opinions` are on the pooled case, so all its slides share one scale."""
    bag = bags[index]
    facts = bag.slide
    if facts.tile_size is None or facts.width is None or facts.height is None:
        raise EvidenceError(
            "This bag does not say where its tiles lie: it is another tool's, or pools several slides. "
            "Use each slide's own bag, from `gradepanel embed`."
        )
    if not np.isfinite(opinions.attention).all():
        raise EvidenceError(
            "The tiles' features are out of any usable range, so there is no attention to show."
        )
    rows, case_tiles = opinions.attention.shape
    return Attention(
        rows=opinions.attention[:, tiles_of(bags, index)].astype(np.float64) * case_tiles,
        members=opinions.names if rows > 1 else (),
        case_tiles=case_tiles,
        coords=bag.coords,
        tile_size=facts.tile_size,
        canvas=(facts.width, facts.height),
    )
