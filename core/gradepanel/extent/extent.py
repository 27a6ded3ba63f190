"""A case's measurements. The same object in a verdict, in `gradepanel map` and over HTTP."""

from typing import Literal

from pydantic import Field

from gradepanel.reasons import Place
from gradepanel.values import Value

NO_TUMOUR = "no tumour"


class Range(Value):
    """What the middle 90% of the map's opinions give. It leaves out the model's own error."""

    low: float
    high: float


class Ranges(Value):
    opinions: int
    tumour_mm2: Range | None = None
    tumour_length_mm: Range | None = None
    shares: dict[str, Range] | None = Field(default=None, description="Among the opinions that see tumour")
    scores: dict[str, float] | None = Field(
        default=None, description=f"The share of opinions that give each score, or `{NO_TUMOUR}`"
    )


class Piece(Value):
    """A core, or a fragment that lies apart."""

    place: Place
    length_mm: float
    tumour_length_mm: float | None = None
    score: str | None = None


class Extent(Value):
    """Totals over all pieces on the case's slides. What the model card does not validate is null."""

    tissue_mm2: float
    tissue_length_mm: float = Field(description="Along the middle of each piece")
    tumour_mm2: float | None = None
    tumour_length_mm: float | None = None
    shares: dict[str, float] | None = Field(default=None, description="Of the tumour's area; all 0 with none")
    score: str | None = Field(
        default=None, description="The Gleason score of `shares`. Null with no tumour, or no rule for it"
    )
    tumour_gap_mm: float | Literal["any"] = Field(
        default=0.0, description="The longest benign stretch within a piece that counted as tumour length"
    )
    ranges: Ranges | None = None
    pieces: tuple[Piece, ...] = ()
    unfamiliar_share: float | None = Field(
        default=None, description="The share of the tissue that is unlike what the map learnt from"
    )
