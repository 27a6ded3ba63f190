import numpy as np
import onnx
import pytest

from gradepanel.doctor import probes
from gradepanel.embedding.fidelity import relative_distance

HEADER = '<ir_version: 9, opset_import: ["" : 20, "com.microsoft" : 1]>'
NETWORK = """
probe ({0}[2, 3, 64, 64] x, {0}[64, 3, 8, 8] k, {0}[64, 64] w, {0}[64] g) => ({0}[2, 64, 64] y)
<int64[3] s = {{2, 64, 64}}> {{
    c = Conv<strides = [8, 8]>(x, k)
    t = Reshape(c, s)
    n = LayerNormalization(t, g)
    q = MatMul(n, w)
    a = com.microsoft.MultiHeadAttention<num_heads = 2>(q, n, n)
    y = Gelu(a)
}}
"""
PRODUCT = "probe (uint8[m, k] a, int8[k, n] b) => (int32[m, n] y) { y = MatMulInteger(a, b) }"


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        (probes.NETWORKS["fp32"], NETWORK.format("float")),
        (probes.NETWORKS["fp16"], NETWORK.format("float16")),
        (probes.INTEGER_PRODUCT, PRODUCT),
    ],
    ids=["fp32", "fp16", "int8"],
)
def test_the_spelled_out_graphs_are_these(graph, text):
    assert onnx.load_from_string(graph) == onnx.parser.parse_model(HEADER + text)


def test_the_fp16_network_is_the_fp32_one_rounded():
    exact, rounded = (probes.run_network(precision, "cpu") for precision in ("fp32", "fp16"))
    assert np.std(exact) > 0.05
    assert 0 < relative_distance(rounded, exact) < 0.005
