"""QuPath's annotations, as it has exported them to GeoJSON since version 0.2."""

import json
from collections.abc import Iterator
from typing import Any

from gradepanel.slides.regions import GEOJSON_ERRORS, geojson_polygons, ring_points
from gradepanel_training.outlines.labels import UNCLASSIFIED, OutlineError
from gradepanel_training.outlines.shapes import Shape

_MEND = "In QuPath, use File > Export objects as GeoJSON."
_NOT_DRAWN = {"cell", "detection", "tile", "tmacore", "root"}


def read_qupath(content: bytes, origin: tuple[int, int]) -> list[Shape]:
    """Return the annotations' polygons. Points, lines and what QuPath itself detected are left out."""
    try:
        found = list(_objects(json.loads(content)))
        shapes = [
            Shape(_name(feature), [ring_points(ring) + origin for ring in rings if _is_ring(ring)])
            for feature, rings in found
            if rings and _is_ring(rings[0]) and _kind(feature) not in _NOT_DRAWN
        ]
    except json.JSONDecodeError as error:
        raise OutlineError(f"This is not valid GeoJSON ({error}). {_MEND}") from None
    except (*GEOJSON_ERRORS, AttributeError):
        raise OutlineError(f"This is not valid GeoJSON: an object or a point is malformed. {_MEND}") from None
    if found and not shapes:
        raise OutlineError(
            "It holds only points, lines or detections. Export annotations that enclose an area."
        )
    return shapes


def _objects(node: Any) -> Iterator[tuple[Any, Any]]:
    previous = None
    for feature, rings in geojson_polygons(node):
        yield feature or {}, rings
        if feature and feature is not previous:
            yield from _objects(_properties(feature).get("childObjects", []))
        previous = feature


def _is_ring(points: Any) -> bool:
    """Return False for what a slip of the mouse leaves. Anything else is for `ring_points` to judge."""
    return not (isinstance(points, list) and len(points) < 3 and all(isinstance(p, list) for p in points))


def _properties(feature: Any) -> Any:
    return feature.get("properties") or {}


def _kind(feature: Any) -> str:
    """Return the type of object, which version 0.2 wrote as an id such as "PathCellObject"."""
    properties = _properties(feature)
    kind = str(properties.get("objectType") or properties.get("object_type") or feature.get("id"))
    return kind.removeprefix("Path").removesuffix("Object").replace("_", "").casefold()


def _name(feature: Any) -> str:
    """Return an annotation's class, or failing that the name that it was given."""
    properties = _properties(feature)
    match properties.get("classification"):
        case {"names": [*names]} | [*names]:
            name: Any = ": ".join(names)
        case {**fields}:
            name = fields.get("name")
        case other:
            name = other
    return str(name or properties.get("name") or "").strip() or UNCLASSIFIED
