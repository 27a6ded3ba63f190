"""Small real bundles with random weights, made without torch."""

from contextlib import contextmanager
from datetime import UTC, datetime
from typing import get_args

import h5py
import numpy as np
import onnx
from onnx import numpy_helper, parser
from tests.support.encoders import write_tiny_encoder

from gradepanel.bags.bag import Bag, SlideFacts
from gradepanel.bags.checksum import write_checksum
from gradepanel.bundles.head import Head
from gradepanel.bundles.manifest import ENCODER, HEAD, PATTERNS, HeadSpec, Manifest
from gradepanel.bundles.map_model import MapManifest
from gradepanel.bundles.writer import seal_bundle, seal_map
from gradepanel.maps.network import MapNetwork, Perceptrons, write_map_network
from gradepanel.maps.outline_network import OutlineNetwork
from gradepanel.maps.validation import MapValidation, Measure
from gradepanel.recipe import Recipe
from gradepanel.tasks.patterns import map_task
from gradepanel.tasks.task_files import load_task
from gradepanel.triage.calibration import Calibration
from gradepanel.triage.familiarity import Familiarity
from gradepanel.triage.policy import Policy

FEATURES = 16
RATERS = ("ada", "ben", "cyd", "dov")

GRAPH = """
<ir_version: 9, opset_import: ["" : 18]>
head (float[tiles, 16] features, float[samples, 2] noise)
    => (float[n, m] opinions, float[1, tiles] attention) {{
    scores = Gemm<transB = 1>(query, features)
    attention = Softmax(scores)
    pooled = MatMul(attention, features)
    logits = MatMul(pooled, weights)
    leans = MatMul({doctors}, lean)
    leaning = Add(logits, leans)
    opinions = Softmax(leaning)
}}
"""


def plain_calibration(task, **changes):
    fields = {"temperature": 1, "bias": (0,) * task.answers, "concentration": 10}
    return Calibration(**fields | {"set_coverage": 0.9, "set_threshold": 0.1} | changes)


def planted_map(task, towards=None, beyond=0.0):
    """A tile looks like the last class once its features reach `beyond` along `towards`.

    With no direction, every tile has the same faint trace, so no place stands out.
    """
    grades, direction = len(task.classes) - 1, np.zeros(FEATURES) if towards is None else towards

    def perceptrons(weight, biases):
        arrays = np.reshape(direction, (1, -1, 1)), [[[-beyond]]], np.full((1, 1, grades), weight), [[biases]]
        return Perceptrons(*(np.array(each, "f4") for each in arrays))

    disease, grade = (
        perceptrons(100, [-3 if towards is None else -8] * grades),
        perceptrons(0, [0] * (grades - 1) + [9]),
    )
    return MapNetwork(np.zeros(FEATURES, "f4"), np.ones(FEATURES, "f4"), disease, grade)


def planted_patterns(usual=(0, 0, 0, 0), towards=None, beyond=0.0, there=(1, 2, 2, 2)):
    """Raters give a tile their `usual` classes, or those of `there` from `beyond` along `towards`."""
    direction, classes = np.zeros(FEATURES) if towards is None else towards, np.eye(4)
    # The difference of two steep ramps is a step.
    hidden = 1e3 * np.column_stack([direction, direction])[None], [[[-1e3 * beyond, -1e3 * beyond - 1]]]
    change = 12 * (classes[list(there)] - classes[list(usual)])
    arrays = *hidden, np.stack([change, -change], axis=1), 12 * classes[list(usual)][:, None]
    perceptrons = Perceptrons(*(np.array(each, "f4") for each in arrays))
    return OutlineNetwork(np.zeros(FEATURES, "f4"), np.ones(FEATURES, "f4"), perceptrons)


def write_planted_map(folder, network, task, recipe, measures=None):
    folder.mkdir(parents=True, exist_ok=True)
    measures = get_args(Measure) if measures is None else measures
    manifest = MapManifest(
        created=datetime.now(UTC),
        name="planted",
        learnt_from="outlines",
        task=task,
        demonstration=True,
        recipe=recipe,
        raters=len(network.perceptrons.weights),
        training_cases=0,
        unfamiliar_above=1000,
        validation=MapValidation(against="outlines", cases=0, patients=0, measures=measures),
    )
    seal_map(folder, manifest, network.arrays | _plain_familiarity().arrays("familiar"))


def _plain_familiarity():
    return Familiarity(np.zeros(FEATURES), np.ones(FEATURES), np.zeros((0, FEATURES)), np.ones(1))


@contextmanager
def editing_bag(path):
    with h5py.File(path, "r+") as file:
        yield file
    write_checksum(path)


def write_tiny_bundle(
    folder, method="ldm", task="isup", seed=0, policy=None, map_network=None, favoured=None, patterns=None
):
    """Returns the manifest. Bundles for one task share one recipe, whatever their method and seed.

    With a `favoured` class, the calibration gives every case that grade. `patterns` attaches a
    `planted_patterns` map.
    """
    task, random = load_task(task), np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    encoder = write_tiny_encoder(folder / ENCODER, features=FEATURES, tile_px=task.tile_px)
    model = parser.parse_model(GRAPH.format(doctors="raters" if method == "panel" else "noise"))
    shapes = {"query": (1, FEATURES), "weights": (FEATURES, task.answers), "lean": (2, task.answers)}
    for name, shape in (shapes | ({"raters": (len(RATERS), 2)} if method == "panel" else {})).items():
        model.graph.initializer.append(numpy_helper.from_array(random.normal(size=shape).astype("f4"), name))
    onnx.save(model, folder / HEAD)
    write_map_network(map_network or planted_map(task), folder)
    if patterns:
        write_planted_map(folder / PATTERNS, patterns, map_task(task), Recipe.for_task(task, encoder))

    if method == "panel":
        panels = {"full": RATERS, "golden": RATERS[:2]}
        spec = HeadSpec(features=FEATURES, members=RATERS, panels=panels, panel="full")
    else:
        spec = HeadSpec(features=FEATURES, samples=64)
    manifest = Manifest(
        created=datetime.now(UTC),
        method=method,
        task=task,
        demonstration=True,
        recipe=Recipe.for_task(task, encoder),
        raters=RATERS,
        head=spec,
        calibration=plain_calibration(task, bias=[40 * (each == favoured) for each in range(task.answers)]),
        policy=policy
        or Policy(unfamiliar_above=1000, review_share=0.3, entropy_from=0.5, agreement_below=0.8),
    )
    head = Head(folder / HEAD, spec, random.normal(size=(1024, 2)).astype("f4"))
    return seal_bundle(folder, manifest, head, _plain_familiarity())


def random_bag(recipe, tiles=12, seed=0, findings=()):
    random = np.random.default_rng(seed)
    features = random.normal(size=(tiles, recipe.encoder.features)).astype("f4")
    return Bag(features, random.integers(0, 9999, (tiles, 2)), recipe, SlideFacts(tiles=tiles), findings)
