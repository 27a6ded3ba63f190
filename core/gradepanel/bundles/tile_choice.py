"""Letting a map choose the tiles that a head pools, as the LDM paper takes its tiles from epithelium.

The other tiles stay in the bag, so the guard against a missed focus still sees them, as do the measurements.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gradepanel.bags.bag import Bag
from gradepanel.bundles.manifest import MAP_MANIFEST
from gradepanel.bundles.map_model import MapManifest, MapModel, load_map_model, read_map_manifest
from gradepanel.recipe import TileChoice

TILE_MAP = "tile-map"
"""The map's folder, which lies in the encoder's so that it goes wherever that goes."""
LEAST_CHANCE = 0.1
"""A tile is chosen from this share of anything but the map's first class."""


def choice_by(manifest: MapManifest) -> TileChoice:
    return TileChoice(name=manifest.name, version=manifest.copy_of or manifest.version)


def choice_in(encoder_folder: Path) -> TileChoice | None:
    folder = encoder_folder / TILE_MAP
    return choice_by(read_map_manifest(folder)) if (folder / MAP_MANIFEST).exists() else None


def load_chooser(encoder_folder: Path) -> MapModel | None:
    return load_map_model(encoder_folder / TILE_MAP) if choice_in(encoder_folder) else None


def with_tiles_chosen(bag: Bag, chooser: MapModel, embed_for: Callable[[MapModel], Bag]) -> Bag:
    """Mark the tiles of one slide that overlap what the map finds. It embeds them only if it needs to."""
    patterns = chooser.map(bag.made_by(chooser.recipe) or embed_for(chooser))
    assert patterns is not None, "a slide's bag has positions"
    assert bag.slide.tile_size is not None
    (slide,) = patterns.slides
    found = np.zeros(np.ceil(np.divide(slide.canvas, slide.tile_size)).astype(int)[::-1] + 1, np.int64)
    found[tuple((slide.corners + 1).T)] = patterns.chance >= LEAST_CHANCE
    totals, last = found.cumsum(axis=0).cumsum(axis=1), np.array(found.shape[::-1]) - 1
    # A pixel is spared at each edge, since corners are rounded.
    left, top = np.floor((bag.coords + 1) / slide.tile_size).astype(int).clip(0, last).T
    right, bottom = (
        np.ceil((bag.coords + bag.slide.tile_size - 1) / slide.tile_size).astype(int).clip(0, last).T
    )
    overlaps = totals[bottom, right] - totals[top, right] - totals[bottom, left] + totals[top, left]
    return replace(bag, chosen=overlaps > 0)
