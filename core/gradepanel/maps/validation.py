"""How a map did on held-out cases, which decides what it may report."""

from typing import Literal

from pydantic import Field

from gradepanel.values import Value

Measure = Literal["tumour_mm2", "tumour_length_mm", "shares"]
Reference = Literal["outlines", "patches", "lengths"]
"""`lengths` are those of a table's `tumour_mm` column."""


class Agreement(Value):
    """A measurement against its reference, on the cases in which either finds any."""

    cases: int
    median_reference: float
    median_error: float = Field(description="Without its sign")
    bias: float = Field(description="The mean of the map's value less the reference")
    limits: tuple[float, float] = Field(description="The middle 95% of those differences")
    points: tuple[tuple[float, float], ...] = Field(description="The reference and the map, for the plot")


class MapValidation(Value):
    against: Reference
    cases: int
    patients: int
    tiles: int = 0
    dice: float | None = None
    """For tumour of any class."""
    dice_by_class: dict[str, float | None] = Field(default_factory=dict)
    kappa: float | None = None
    """By tile, and quadratic if the classes have an order."""
    tumour_kappa: float | None = None
    """For tumour against the rest."""
    pattern_kappa: float | None = None
    """Among the tiles that both call tumour."""
    agreement: dict[str, Agreement] = Field(default_factory=dict)
    """By measurement, or by class for its share."""
    measures: tuple[Measure, ...] = ()
    shortfalls: tuple[str, ...] = ()
    """Why each of the other measurements is not reported."""
