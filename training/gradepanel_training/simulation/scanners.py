"""The two scanners, which differ in scale and colour."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scanner:
    name: str
    mpp: float
    glass: tuple[float, float, float]
    """The RGB of an empty slide."""
    contrast: tuple[float, float, float]
    """What each of red, green and blue multiplies optical density by."""


SCANNERS = (
    Scanner("scanner-a", 0.5, glass=(245, 244, 246), contrast=(1.0, 1.0, 1.0)),
    Scanner("scanner-b", 0.46, glass=(241, 241, 239), contrast=(1.12, 0.94, 0.9)),
)
