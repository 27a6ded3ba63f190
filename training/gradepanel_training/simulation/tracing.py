"""A raster of classes as polygons, and those as QuPath's annotations."""

import json
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from gradepanel.values import Bools, Ints
from gradepanel_training.simulation.anatomy import Anatomy

_TOLERANCE_PX = 0.75


def trace(mask: Bools, core: Anatomy, growth_px: int = 0, tolerance_px: float = 0) -> Iterator[list[Ints]]:
    """Yield each area's closed outline and then its holes, as points × (x, y) in level-0 pixels.

    An area gets `growth_px` of the raster's pixels wider, and is smoothed to within `tolerance_px`.
    """
    # OpenCV traces through the pixels' middles, which one more row and column turn into their corners.
    more = growth_px + 1
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 0, more, 0, more, cv2.BORDER_CONSTANT, value=0)
    grown = cv2.dilate(padded, np.ones((more + 1, more + 1), np.uint8), anchor=(more, more))
    contours, family = cv2.findContours(grown, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return
    smooth = [cv2.approxPolyDP(contour, tolerance_px, True) for contour in contours]
    points = np.concatenate([part for ring in smooth for part in (ring, ring[:1])])[:, 0] - growth_px / 2
    points = np.rint(points * (core.step_um / core.mpp) + (core.corner.real, core.corner.imag)).astype(int)
    ends = np.cumsum([len(ring) + 1 for ring in smooth]).tolist()
    areas: dict[int, list[Ints]] = {}
    # A hole comes after the outline that it lies in.
    for number, (ring, end, parent) in enumerate(zip(smooth, ends, family[0, :, 3].tolist(), strict=True)):
        if len(ring) > 2 and (parent < 0 or parent in areas):
            areas.setdefault(number if parent < 0 else parent, []).append(points[end - len(ring) - 1 : end])
    yield from areas.values()


def annotations(name: str, mask: Bools, core: Anatomy, growth_px: int = 1) -> list[str]:
    """Return a GeoJSON feature for each area. By default they grow enough that smoothing leaves no gaps."""
    properties = json.dumps({"objectType": "annotation", "classification": {"name": name}})
    start = f'{{"type":"Feature","properties":{properties},"geometry":{{"type":"Polygon","coordinates":'
    areas = trace(mask, core, growth_px, _TOLERANCE_PX)
    return [f"{start}[{','.join(map(_ring, rings))}]}}}}" for rings in areas]


def collection(features: Iterable[str]) -> str:
    return '{"type":"FeatureCollection","features":[\n' + ",\n".join(features) + "\n]}\n"


def _ring(points: Ints) -> str:
    # json.dumps is slower, and a cohort has millions of points.
    return "[" + ("[%d,%d]," * len(points))[:-1] % tuple(points.ravel().tolist()) + "]"
