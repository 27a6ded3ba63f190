"""Air under the coverslip, known by its rim: a dark line with no stain's colour, that runs round in an oval.

Lengths are in pixels of 16 µm.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from gradepanel.values import Bools, Floats, Pixels

MIN_RIM_DENSITY = 8
"""A rim's least density on glass, above what lies on either side, as `densities_of` counts."""
_TISSUE_ROUGHNESS = 0.2
"""On tissue the rim must be denser still, by this share of the tissue's own density."""
_WIDEST_RIM = 7
_MIN_LENGTH = 24
_MIN_ARC_LENGTH = 40
_MAX_ASPECT = 2
_MIN_SHARE_ON_OVAL = 0.85
_SECTORS = 24
_MIN_ARC_SECTORS = 4
_MIN_ARC_ON_GLASS = 0.25
"""The dark edge of a section can be an arc too."""
# A mix of the channels' densities in which haematoxylin and eosin cancel out, and grey counts in full.
_GREY = np.array([[-0.25, -1.0, 2.25]])

_Oval = tuple[complex, float, float, float]
"""Its centre, its two radii, and the direction of the first in radians."""


def find_bubbles(densities: Pixels) -> Bools:
    """Return what the bubbles' rims enclose. `densities` is the slide as `densities_of` gives it."""
    red, green, blue = cv2.split(densities)
    grey = cv2.min(cv2.min(red, green), cv2.min(blue, cv2.transform(densities, _GREY)))
    ridges = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, np.ones((_WIDEST_RIM,) * 2, np.uint8))
    least = cv2.convertScaleAbs(cv2.blur(green, (9, 9)), alpha=_TISSUE_ROUGHNESS, beta=MIN_RIM_DENSITY)
    bubbles = np.zeros(densities.shape[:2], np.uint8)
    # A dense rim is also sought apart from the tissue's own dark lines, which may touch it.
    for bar in (cv2.convertScaleAbs(least, alpha=times) for times in (1, 2, 3)):
        rims = cv2.compare(ridges, bar, cv2.CMP_GE)
        for outline in cv2.findContours(rims, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            if len(outline) < _MIN_LENGTH or min(cv2.boundingRect(outline)[2:]) < _WIDEST_RIM:
                continue
            points, (xs, ys) = outline[:, 0].astype(np.float32), np.asarray(outline[:, 0], np.intp).T
            on_glass = np.mean(grey[ys, xs] >= 0.8 * green[ys, xs]) >= _MIN_ARC_ON_GLASS
            for oval in _ovals_near(points):
                if _follows(points, oval, bool(on_glass)) and _stands_out(
                    np.asarray(ridges), points, oval[0]
                ):
                    centre, first, second, turn = oval
                    box = (centre.real, centre.imag), (2 * first, 2 * second), np.degrees(turn)
                    cv2.ellipse(bubbles, box, 1, cv2.FILLED)
                    break
    return bubbles.view(bool)


def _ovals_near(points: Floats) -> Iterator[_Oval]:
    """Yield the ellipse that fits best, then the circle, for which a short arc is enough."""
    (x, y), (first, second), degrees = cv2.fitEllipse(points)
    if 0 < max(first, second) <= _MAX_ASPECT * min(first, second):
        yield complex(x, y), first / 2, second / 2, np.radians(degrees)
    if len(points) >= 2 * _MIN_ARC_LENGTH:
        near = points.astype(float) - points[0]
        x, y, rest = np.linalg.lstsq(np.c_[2 * near, np.ones(len(near))], (near**2).sum(axis=1))[0]
        radius = np.sqrt(rest + x**2 + y**2)
        yield complex(x, y) + complex(*points[0]), radius, radius, 0.0


def _follows(points: Floats, oval: _Oval, on_glass: bool) -> bool:
    """Return whether the points go most of the way round the oval, or make a long arc that is partly on
    glass.
    """
    centre, first, second, turn = oval
    upright = (points @ (1, 1j) - centre) * np.exp(-1j * turn)
    unit = upright.real / first + 1j * upright.imag / second
    astray = np.abs(np.abs(unit) - 1) * min(first, second)
    sectors = np.count_nonzero(np.bincount(((np.angle(unit) / np.pi + 1) * _SECTORS / 2).astype(int)))
    if sectors >= 0.7 * _SECTORS:
        return bool(np.mean(astray <= 0.7 + 0.06 * min(first, second)) >= _MIN_SHARE_ON_OVAL)
    is_long = sectors >= _MIN_ARC_SECTORS and len(points) >= 2 * _MIN_ARC_LENGTH
    return bool(is_long and on_glass and np.mean(astray <= 2) >= _MIN_SHARE_ON_OVAL)


def _stands_out(ridges: Pixels, points: Floats, centre: complex) -> bool:
    """Return whether the line is alone, and not the edge of a gap in rough tissue."""
    places = points @ (1, 1j)
    rays = places[:, None] + np.exp(1j * np.angle(places - centre))[:, None] * np.array([-1, 0, 1, 5, 6, 7])
    rows, columns = (np.rint(part).astype(int) for part in (rays.imag, rays.real))
    seen = ridges[rows.clip(0, len(ridges) - 1), columns.clip(0, ridges.shape[1] - 1)]
    return bool(np.median(seen[:, :3].max(axis=1)) >= 2 * np.median(seen[:, 3:].max(axis=1)))
