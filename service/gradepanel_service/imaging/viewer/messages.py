"""What the server asks of a slide's process, as JSON."""

from typing import Literal

from pydantic import TypeAdapter

from gradepanel.recipe import Colour
from gradepanel.values import Value

ORDERS_AT_ONCE = 4
"""How many orders one slide's process works on at a time."""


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
