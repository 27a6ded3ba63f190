"""A map's tumour as merged outlines, in the form of QuPath's own annotations."""

import json
from pathlib import Path

import numpy as np
import shapely
from PIL import ImageColor

from gradepanel.bags.cells import SlideCells
from gradepanel.values import Bools, Pixels
from gradepanel.verdict import ModelIdentity

_SMOOTHING_CELLS = 0.75


def write_outlines(
    classes: Pixels,
    colours: dict[str, str],
    slide: SlideCells,
    origin: tuple[int, int],
    model: ModelIdentity,
    path: Path,
) -> None:
    """Write an annotation for each connected area of each class. `classes` is a raster of cells."""
    features = []
    for number, (name, colour) in enumerate(colours.items(), 1):
        in_pixels = shapely.transform(
            _merged(classes == number),
            lambda points: np.minimum((points + slide.offset[::-1]) * slide.cell_size, slide.canvas) - origin,
        )
        # Rounding by shapely keeps the polygons valid, which QuPath needs.
        rounded = shapely.set_precision(shapely.make_valid(in_pixels, method="structure"), 1)
        properties = {
            "objectType": "annotation",
            "classification": {"name": name, "color": ImageColor.getrgb(colour)},
        }
        features += [
            {"type": "Feature", "geometry": part.__geo_interface__, "properties": properties}
            for part in shapely.get_parts(rounded)
            if part.area > 0
        ]
    about = {"model": model.model_dump(), "origin": origin}
    collection = {"type": "FeatureCollection", "gradepanel": about, "features": features}
    path.write_text(json.dumps(collection, separators=(",", ":")) + "\n", encoding="utf-8")


def _merged(mask: Bools) -> shapely.Geometry:
    """Return the true cells as one shape, from a box for each run of them along a row."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    runs = shapely.box(columns[::2], rows[::2], columns[1::2], rows[::2] + 1)
    return shapely.simplify(shapely.union_all(runs), _SMOOTHING_CELLS)
