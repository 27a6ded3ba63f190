from collections import Counter

import numpy as np
import onnx
import pytest
from tests.support.encoders import needs_a_card, write_text_encoder
from tests.support.slides import tissue_picture

from gradepanel.embedding.encoder import Encoder, read_encoder_spec
from gradepanel.embedding.fidelity import relative_distance
from gradepanel.errors import EncoderError
from gradepanel_training.encoders import graph_edits
from gradepanel_training.encoders.precision.conversion import convert_encoder

TILES, UNSEEN = np.split(np.stack([tissue_picture(48, 48, seed) for seed in range(40)]), [32])
LOUDNESS = np.geomspace(1, 60, 16)
"""Channels differ this much in trained networks."""


def write_residual(folder, gain=1.0):
    normal, loud = np.random.default_rng(0).normal, LOUDNESS[:, None, None] * gain
    body = """
        a = Conv<strides = [2, 2]>(x, stem, bias)
        b = Relu(a)
        c = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(b)
        d = Conv<group = 4, pads = [1, 1, 1, 1]>(c, grouped)
        e = Add(c, d)
        f = Relu(e)
        g = Conv(f, narrow)
        h = Tanh(g)
        i = Conv(h, last)
        j = Div(f, loud)
        k = Concat<axis = 1>(i, j)
        features = ReduceMean<keepdims = 0>(k, axes)
    """
    within_group = np.repeat(loud.reshape(4, 1, 4, 1, 1), 4, axis=1).reshape(16, 4, 1, 1)
    weights = {
        "stem": normal(0, 0.3, (16, 3, 3, 3)) * loud[:, None],
        "bias": normal(0.3, 0.1, 16) * loud.ravel(),
        "grouped": normal(0, 0.1, (16, 4, 3, 3)) * loud[:, None] / within_group,
        "narrow": normal(0, 0.2, (8, 16, 1, 1)) / loud,
        "last": normal(0, 0.5, (16, 8, 1, 1)),
        "loud": loud,
        "axes": [2, 3],
    }
    write_text_encoder(folder, body, weights, 32, 48)


def write_tokens(folder):
    normal = np.random.default_rng(0).normal
    body = """
        a = Reshape(x, shape)
        b = MatMul(a, embedding)
        c = LayerNormalization(b, loud, offset)
        d = MatMul(c, first)
        e = Add(d, bias)
        f = Gelu(e)
        g = MatMul(f, second)
        h = Add(bias, g)
        i = Mul(h, gain)
        j = Add(i, b)
        k = ReduceMean<keepdims = 0>(j, axes)
        features = MatMul(k, second)
    """
    weights = {
        "shape": [0, 144, 48],
        "embedding": normal(0, 0.2, (48, 16)),
        "loud": LOUDNESS,
        "offset": normal(0, 0.5, 16) * LOUDNESS,
        "first": normal(0, 0.3, (16, 16)) / LOUDNESS[:, None],
        "second": normal(0, 0.3, (16, 16)),
        "bias": normal(0, 0.5, 16),
        "gain": normal(0, 2, 16),
        "axes": [1],
    }
    write_text_encoder(folder, body, weights, 16, 48)


def operators(folder):
    return Counter(node.op_type for node in onnx.load(folder / "encoder.onnx").graph.node)


@pytest.mark.parametrize(
    ("write", "counts"),
    [
        (write_residual, {"Conv": 0, "QLinearConv": 4, "QLinearAdd": 1, "QuantizeLinear": 2, "Relu": 0}),
        (write_tokens, {"MatMul": 0, "DynamicQuantizeMatMul": 4, "Add": 1}),
    ],
)
def test_int8_follows_fp32_through_uneven_channels_and_ignores_company(tmp_path, write, counts):
    write(tmp_path)
    expected = Encoder(tmp_path, "cpu").embed(UNSEEN)
    spec = convert_encoder(tmp_path, "int8", TILES)

    encoder = Encoder(tmp_path, batch_size=4)
    features = encoder.embed(UNSEEN)
    assert 0 < relative_distance(features, expected) < 0.01
    assert np.array_equal(encoder.embed(UNSEEN[3:4]), features[3:4])
    assert (encoder.spec, encoder.device, spec.fidelity.tiles) == (spec, "cpu", 8)
    assert {name: operators(tmp_path)[name] for name in counts} == counts
    stored = map(onnx.numpy_helper.to_array, onnx.load(tmp_path / "encoder.onnx").graph.initializer)
    largest = max(np.abs(array.astype(int)).max() for array in stored if array.dtype == np.int8)
    assert 2 * 255 * largest < 2**15, "a CPU without VNNI would saturate"


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_a_card)])
@pytest.mark.parametrize("write", [write_residual, write_tokens])
def test_fp16_follows_fp32(tmp_path, write, device):
    write(tmp_path)
    expected = Encoder(tmp_path, "cpu").embed(UNSEEN)
    convert_encoder(tmp_path, "fp16", TILES, device)
    assert 0 < relative_distance(Encoder(tmp_path, device, batch_size=3).embed(UNSEEN), expected) < 0.005


@pytest.mark.parametrize("precision", ["fp16", "int8"])
def test_weights_too_large_for_one_file_are_converted_beside_it(tmp_path, precision, monkeypatch):
    write_residual(tmp_path)
    graph = tmp_path / "encoder.onnx"
    onnx.save(onnx.load(graph), graph, save_as_external_data=True, location="encoder.onnx.data")
    expected, size = Encoder(tmp_path, "cpu").embed(UNSEEN), (tmp_path / "encoder.onnx.data").stat().st_size
    monkeypatch.setattr(graph_edits, "MAX_SINGLE_FILE_BYTES", 0)
    convert_encoder(tmp_path, precision, TILES, "cpu")
    assert relative_distance(Encoder(tmp_path, "cpu").embed(UNSEEN), expected) < 0.01
    assert 0 < (tmp_path / "encoder.onnx.data").stat().st_size < size


def test_numbers_that_would_overflow_on_a_card_are_refused_on_a_cpu(tmp_path):
    write_residual(tmp_path, gain=500)
    with pytest.raises(EncoderError, match="too large for fp16"):
        convert_encoder(tmp_path, "fp16", TILES, "cpu")


def test_a_calibration_that_fails_on_other_tiles_is_not_kept(tmp_path):
    write_residual(tmp_path)
    stored, tiles = (tmp_path / "encoder.onnx").read_bytes(), np.full_like(TILES, 128)
    tiles[::4] = TILES[::4]
    with pytest.raises(EncoderError, match="too far"):
        convert_encoder(tmp_path, "int8", tiles)
    with pytest.raises(EncoderError, match="16 tiles or more"):
        convert_encoder(tmp_path, "int8", TILES[:15])
    assert (read_encoder_spec(tmp_path).precision, (tmp_path / "encoder.onnx").read_bytes()) == (
        "fp32",
        stored,
    )
