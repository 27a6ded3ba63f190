"""A bundle that can place a reader, made without torch, and a site that has graded cases with it."""

from contextlib import contextmanager
from itertools import count

import numpy as np
import onnx
from onnx import numpy_helper, parser
from PIL import Image
from tests.support.bundles import FEATURES, RATERS, plain_calibration, write_tiny_bundle
from tests.support.slides import tissue_picture

from gradepanel import load_bundle
from gradepanel.bundles.latent_spaces import DOCTOR, SUPPORT, Places, write_places
from gradepanel.bundles.manifest import ARRAYS, MANIFEST
from gradepanel.bundles.writer import seal_bundle

_HEADER = '<ir_version: 9, opset_import: ["" : 18]>'
_SUPPORT = """support (float[N, F] features) => (float[D, H] case, float[D, A, Z] marks) {
    pooled = ReduceMean(features, first_axis)
    logits = MatMul(pooled, case_weight)
    case = Concat<axis = 0>(logits, logits)
    marks = Identity(class_marks)
}"""
_DOCTOR = """doctor (float[D, B, H] cases, float[D, K, Z] latents) => (float[D, B, K, A] opinions) {
    leans = MatMul(latents, lean)
    each_lean = Unsqueeze(leans, second_axis)
    each_case = Unsqueeze(cases, third_axis)
    logits = Add(each_case, each_lean)
    opinions = Softmax(logits)
}"""
_SOFTENING = 8
_SEEDS = count(7000)
SHIFTS = (-0.3, -0.1, 0.1, 0.3)
"""Of the training raters, in their order. A higher one grades higher."""


def write_placing_bundle(folder, task="isup", raters=RATERS):
    """Two folds, whose one latent dimension means strictness in the first and lenience in the second."""
    write_tiny_bundle(folder, task=task)
    plain = load_bundle(folder)
    answers, signs = plain.manifest.task.answers, np.array([1.0, -1.0])[:, None, None]
    steps, random = np.arange(answers), np.random.default_rng(0)
    support = {
        "first_axis": [0],
        "case_weight": random.normal(0, 0.1, (FEATURES, answers)),
        "class_marks": signs * steps[:, None],
    }
    _save(_SUPPORT, support, folder / SUPPORT)
    _save(
        _DOCTOR, {"lean": _SOFTENING * signs * steps, "second_axis": [1], "third_axis": [2]}, folder / DOCTOR
    )
    places = Places(
        centre=np.zeros((2, 1)),
        raters=np.arange(len(raters)),
        reads=np.full(len(raters), 40),
        shifts=np.reshape(SHIFTS[: len(raters)], (-1, 1, 1)) * signs[:, 0],
        probes=random.normal(size=(5, 1, answers)).repeat(2, axis=1),
    )
    write_places(places, folder)
    for name in (MANIFEST, ARRAYS):
        (folder / name).unlink()
    # Random weights may be sure of the top class, and then nobody could seem to grade higher.
    changes = {
        "raters": raters,
        "calibration": plain_calibration(plain.manifest.task, temperature=_SOFTENING),
    }
    seal_bundle(folder, plain.manifest.model_copy(update=changes), plain.head, plain.familiarity)
    return load_bundle(folder)


def _save(graph, weights, path):
    model = parser.parse_model(_HEADER + graph)
    for name, values in weights.items():
        array = np.asarray(values)
        array = array.astype("f4") if array.dtype == float else array
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    onnx.save(model, path)


@contextmanager
def placing_model(site, name, **options):
    """A model for patches, which are quick to grade. It goes again, since other tests count the models."""
    try:
        yield write_placing_bundle(site.models / name, "gleason", **options)
    finally:
        site.remove_model(name)


def graded_patch(lis, model, folder):
    """A finished analysis of a new patch, which is left in `folder` under its hash."""
    Image.fromarray(tissue_picture(224, 224, next(_SEEDS))).save(
        path := folder / "patch.png", compress_level=0
    )
    analysis = lis.upload(path, model).json()
    assert analysis["grade"], analysis
    path.rename(folder / f"{analysis['slides'][0]['sha256']}.png")
    return analysis
