"""Slides with darker tiles, and small real bundles whose attached map takes those for tumour."""

from dataclasses import replace

import numpy as np
from tests.support.bundles import planted_patterns, write_planted_map, write_tiny_bundle
from tests.support.encoders import write_tiny_encoder
from tests.support.slides import glass_picture, tissue_picture, write_slide

from gradepanel.bundles.manifest import ENCODER, PATTERNS
from gradepanel.bundles.map_model import load_map_model
from gradepanel.bundles.writer import seal_map
from gradepanel.embedding.encoder import Encoder
from gradepanel.maps.network import Perceptrons
from gradepanel.recipe import Recipe
from gradepanel.tasks.patterns import map_task
from gradepanel.tasks.task_files import load_task
from gradepanel.triage.policy import Policy

TILE_PX, TILE_MM = 430, 0.215
TINTS = {".": (1, 1, 1), "3": (0.8, 0.7, 0.85), "4": (0.55, 0.4, 0.7)}
OPINIONS = {".": (0, 0, 0, 0), "3": (1, 1, 1, 1), "4": (2, 2, 2, 1)}
"""The class that each rater gives such a tile."""


def tinted_slide(path, *rows, seed=0):
    """Write a slide with a tile for each character: glass for a space, or else tissue with one of TINTS."""
    pixels = tissue_picture(TILE_PX * len(rows[0]), TILE_PX * len(rows), seed)
    for (row, column), kind in np.ndenumerate(np.array(list(map(list, rows)))):
        tile = pixels[row * TILE_PX :, column * TILE_PX :][:TILE_PX, :TILE_PX]
        tile[:] = glass_picture(TILE_PX, TILE_PX) if kind == " " else tile * TINTS[kind]
    return write_slide(path, pixels)


def write_mapped_bundle(folder, grade="GG2", policy=None, raters=4, map_changes=None, **task_changes):
    """Write a bundle that gives every case `grade`. With an `mpp`, its map needs a companion bag.

    `task_changes` are made to the map's task, and `map_changes` to its manifest.
    """
    graded, attached = load_task("isup"), folder / PATTERNS
    task = map_task(graded).model_copy(update=task_changes)
    attached.mkdir(parents=True)
    recipe = Recipe.for_task(task, write_tiny_encoder(attached / ENCODER))
    write_planted_map(attached, _tint_finder(Encoder(attached / ENCODER, "cpu"), raters), task, recipe)
    model = load_map_model(attached)
    (attached / "map.json").unlink()
    seal_map(attached, model.manifest.model_copy(update=map_changes), model.arrays)
    policy = policy or Policy(unfamiliar_above=1e9)
    return write_tiny_bundle(folder, policy=policy, favoured=graded.classes.index(grade))


def _tint_finder(encoder, raters):
    """Return a network with a step halfway between each two tints."""
    tissue = tissue_picture(448, 448)[::2, ::2]
    features = encoder.embed(np.array([tissue * tint for tint in TINTS.values()], np.uint8))
    towards = (features[-1] - features[0]) / np.linalg.norm(features[-1] - features[0]) ** 2
    levels, opinions = features @ towards, [each[:raters] for each in OPINIONS.values()]
    first, second = (
        planted_patterns(opinions[step], towards, levels[step : step + 2].mean(), opinions[step + 1])
        for step in range(2)
    )
    low, high = first.perceptrons, second.perceptrons
    both = Perceptrons(
        np.concatenate([low.hidden_weights, high.hidden_weights], axis=2),
        np.concatenate([low.hidden_biases, high.hidden_biases], axis=2),
        np.concatenate([low.weights, high.weights], axis=1),
        low.biases,
    )
    return replace(first, perceptrons=both)
