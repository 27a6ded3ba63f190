"""What bags from TRIDENT, CLAM and STAMP say about how they were made.

STAMP gives positions in µm and not the slide's scale, so no bag from another tool has a `tile_size`,
and none is drawn on a slide.
"""

import h5py
import numpy as np

from gradepanel.recipe import ForeignRecipe


def read_foreign_recipe(file: h5py.File, features: h5py.Dataset) -> ForeignRecipe:
    width = features.shape[-1]
    if features.name == "/feats":
        tiling = _listed(file.attrs, "tile_size_um", "tile_size_px")
        return ForeignRecipe(
            tool="STAMP", features=width, encoder=_text(file.attrs, "extractor"), tiling=tiling
        )
    if "encoder" in features.attrs:
        tiling = _listed(file.get("coords", file).attrs, "patch_size", "target_magnification")
        return ForeignRecipe(
            tool="TRIDENT", features=width, encoder=_text(features.attrs, "encoder"), tiling=tiling
        )
    return ForeignRecipe(tool="CLAM", features=width)


def _text(attributes: h5py.AttributeManager, name: str) -> str | None:
    return str(np.asarray(attributes[name]).astype(str)) if name in attributes else None


def _listed(attributes: h5py.AttributeManager, *names: str) -> str | None:
    return ", ".join(f"{name} {float(attributes[name]):g}" for name in names if name in attributes) or None
