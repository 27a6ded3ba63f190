"""Annotations in the XML of ASAP, the Automated Slide Analysis Platform."""

import re
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from gradepanel.slides.regions import ring_points
from gradepanel.values import Floats
from gradepanel_training.outlines.labels import UNCLASSIFIED, OutlineError
from gradepanel_training.outlines.shapes import Shape

_NO_AREA = {"dot", "pointset", "measurement"}
_DEFAULT_NAME = re.compile(r"(?:Annotation |_)\d+")
_STEPS_A_CURVE = 8


def read_asap(content: bytes) -> list[Shape]:
    """Return the polygons, splines and rectangles, each under its group's name."""
    root = _parse(content)
    if root.tag != "ASAP_Annotations":
        raise OutlineError(
            f"This XML is not ASAP's: it starts with <{root.tag}>. Save it from ASAP, or as QuPath GeoJSON."
        )
    annotations = root.findall("Annotations/Annotation")
    shapes = [Shape(_name(each), [ring]) for each in annotations if (ring := _ring(each)) is not None]
    if annotations and not shapes:
        raise OutlineError("It holds only points and lines. Draw polygons, splines or rectangles.")
    return shapes


def _parse(content: bytes) -> Element:
    def refuse(*_: object) -> NoReturn:
        raise OutlineError("This XML has a DOCTYPE, which ASAP never writes. Save it again from ASAP.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    # Entities can be declared only in a DOCTYPE.
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    try:
        parser.Parse(content.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise OutlineError(f"This is not valid XML ({error}). Save it again from ASAP.") from None
    return builder.close()


def _name(annotation: Element) -> str:
    group, own = (annotation.get(key, "").strip() for key in ("PartOfGroup", "Name"))
    if group not in ("", "None"):
        return group
    return own if own and not _DEFAULT_NAME.fullmatch(own) else UNCLASSIFIED


def _ring(annotation: Element) -> Floats | None:
    kind = annotation.get("Type", "").casefold()
    try:
        ordered = sorted(annotation.iter("Coordinate"), key=lambda point: int(point.get("Order", 0)))
        # ASAP writes numbers in the computer's own language.
        points = [[float(point.attrib[axis].replace(",", ".")) for axis in "XY"] for point in ordered]
        if kind == "rectangle" and len(points) == 2:
            (left, top), (right, bottom) = points
            points = [[left, top], [right, top], [right, bottom], [left, bottom]]
        if kind in _NO_AREA or len(points) < 3:
            return None
        ring = ring_points(points)
    except (KeyError, ValueError):
        raise OutlineError(
            f"The annotation {annotation.get('Name', '')!r} has a point whose X, Y or Order is not a usable "
            "number. Save it again from ASAP."
        ) from None
    return _curve_through(ring) if kind == "spline" else ring


def _curve_through(points: Floats) -> Floats:
    """Return the closed, centripetal Catmull-Rom curve, which is what ASAP shows for a spline's points."""
    distinct = points[(points != np.roll(points, 1, axis=0)).any(axis=1)]
    if len(distinct) < 3:
        return points
    wrapped = distinct[np.arange(-1, len(distinct) + 2) % len(distinct)]
    knots = np.append(0, np.cumsum(np.linalg.norm(np.diff(wrapped, axis=0), axis=1) ** 0.5))
    curve = CubicHermiteSpline(knots, wrapped, np.gradient(wrapped, knots, axis=0))
    steps = np.linspace(knots[1:-2], knots[2:-1], _STEPS_A_CURVE, endpoint=False, axis=1)
    return np.asarray(curve(steps.ravel()))
