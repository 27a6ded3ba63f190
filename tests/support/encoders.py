"""A real ONNX encoder that is small enough for any test."""

import hashlib
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from gradepanel.embedding.device import resolve_device
from gradepanel.recipe import EncoderSpec

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

needs_a_card = pytest.mark.skipif(resolve_device("auto") == "cpu", reason="needs a GPU")


def write_tiny_encoder(folder, features=16, tile_px=224, seed=0):
    """Write an encoder folder: one random convolution, averaged, so features follow colour and texture."""
    rng = np.random.default_rng(seed)
    weights = {
        "mean": 255 * np.reshape(MEAN, (1, 3, 1, 1)),
        "std": 255 * np.reshape(STD, (1, 3, 1, 1)),
        "kernel": rng.normal(0, 0.2, (features, 3, 4, 4)),
        "bias": rng.normal(0.2, 0.2, features),
    }
    graph = helper.make_graph(
        [
            helper.make_node("Cast", ["tiles"], ["levels"], to=TensorProto.FLOAT),
            helper.make_node("Transpose", ["levels"], ["planes"], perm=[0, 3, 1, 2]),
            helper.make_node("Sub", ["planes", "mean"], ["centred"]),
            helper.make_node("Div", ["centred", "std"], ["normalised"]),
            helper.make_node("Conv", ["normalised", "kernel", "bias"], ["responses"], strides=[4, 4]),
            helper.make_node("Relu", ["responses"], ["active"]),
            helper.make_node("GlobalAveragePool", ["active"], ["pooled"]),
            helper.make_node("Flatten", ["pooled"], ["features"]),
        ],
        "tiny",
        [helper.make_tensor_value_info("tiles", TensorProto.UINT8, ["batch", tile_px, tile_px, 3])],
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["batch", features])],
        [numpy_helper.from_array(value.astype(np.float32), name) for name, value in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    return _write(folder, model, features, tile_px)


def write_text_encoder(folder, body, weights, features, tile_px):
    """`body` is ONNX text from `x` (batch × RGB × height × width, between -1 and 1) to `features`."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 20]>
        text (uint8[batch, {tile_px}, {tile_px}, 3] tiles) => (float[batch, {features}] features) {{
            planes = Transpose<perm = [0, 3, 1, 2]>(tiles)
            levels = Cast<to = 1>(planes)
            centred = Sub(levels, half)
            x = Div(centred, half)
            {body}
        }}""")
    for name, value in (weights | {"half": 127.5}).items():
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == float else array
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return _write(folder, onnx.shape_inference.infer_shapes(model), features, tile_px)


def _write(folder, model, features, tile_px):
    spec = EncoderSpec(
        name="tiny",
        licence="none",
        weights_sha256=hashlib.sha256(model.SerializeToString()).hexdigest(),
        pooling="mean",
        mean=MEAN,
        std=STD,
        tile_px=tile_px,
        features=features,
    )
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "encoder.onnx")
    (folder / "encoder.json").write_text(spec.model_dump_json(indent=2))
    return spec
