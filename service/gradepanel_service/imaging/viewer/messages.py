"""What the server and a slide's process say to each other. An order is a line of JSON."""

from enum import IntEnum
from pathlib import Path
from struct import Struct
from typing import Literal

from pydantic import TypeAdapter

from gradepanel.recipe import Colour
from gradepanel.values import Value

LANES = 4
"""The connections to one process, and so the orders that it works on at once."""
HEAD = Struct("!BI")
"""An answer's outcome, and the count of the bytes that follow."""


class Outcome(IntEnum):
    WHOLE = 0
    DAMAGED = 1
    """A picture with hatched parts."""
    REFUSED = 2
    """A problem document."""


class Opening(Value):
    """The first order. It is answered with the process's id, and again once the slide is open."""

    path: Path


class PyramidOrder(Value):
    kind: Literal["pyramid"] = "pyramid"
    given_mpp: float | None


class TileOrder(Value):
    kind: Literal["tile"] = "tile"
    level: int
    x: int
    y: int
    colour: Colour


class ThumbnailOrder(Value):
    kind: Literal["thumbnail"] = "thumbnail"


Order = PyramidOrder | TileOrder | ThumbnailOrder
ORDER: TypeAdapter[Order] = TypeAdapter(Order)
