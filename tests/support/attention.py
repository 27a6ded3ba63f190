"""A small real bundle whose attention a test can plant: member `m` attends by feature `m`."""

import numpy as np
import onnx
from onnx import numpy_helper
from tests.support.bundles import FEATURES, RATERS, write_tiny_bundle

from gradepanel.bundles.bundle import load_bundle
from gradepanel.bundles.head import Head
from gradepanel.bundles.manifest import HEAD, MANIFEST
from gradepanel.bundles.writer import seal_bundle


def write_attending_panel(folder):
    write_tiny_bundle(folder, method="panel")
    bundle, model = load_bundle(folder), onnx.load(folder / HEAD)
    (query,) = [weights for weights in model.graph.initializer if weights.name == "query"]
    query.CopyFrom(numpy_helper.from_array(np.eye(len(RATERS), FEATURES, dtype="f4"), "query"))
    model.graph.output[1].type.tensor_type.shape.dim[0].dim_value = len(RATERS)
    onnx.save(model, folder / HEAD)
    (folder / MANIFEST).unlink()
    head = Head(folder / HEAD, bundle.manifest.head, bundle.head.noise)
    seal_bundle(folder, bundle.manifest, head, bundle.familiarity)
    return load_bundle(folder)
