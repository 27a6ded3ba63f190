"""An int8 graph from an fp32 one, calibrated on tiles."""

from pathlib import Path

import onnx_ir as ir
from onnx_ir.passes.common import RemoveUnusedNodesPass

from gradepanel.errors import EncoderError
from gradepanel.values import Pixels
from gradepanel_training.encoders.graph_edits import constant, save_graph
from gradepanel_training.encoders.precision.activations import measure_activations
from gradepanel_training.encoders.precision.convolutions import quantise_convolutions
from gradepanel_training.encoders.precision.linear import linear_layers, quantise_linear
from gradepanel_training.encoders.precision.streams import find_streams, is_convolution


def write_int8(source: Path, target: Path, tiles: Pixels) -> None:
    """Quantise the linear layers or the convolutions, whichever hold more of the weights."""
    model = ir.load(source)
    graph, layers = model.graph, linear_layers(model.graph)
    linear = _weights([layer for group in layers.values() for layer in group])
    convolving = _weights([node for node in graph if is_convolution(node)])
    if not linear + convolving:
        raise EncoderError("This encoder has no layer that int8 could make faster. Use fp32.")
    if linear > convolving:
        seen = measure_activations(model, dict.fromkeys(layers, -1), tiles, target.parent)
        # Last first, since a layer's result may be the input of the next.
        for shared, group in reversed(layers.items()):
            quantise_linear(shared, group, seen[shared])
    else:
        streams = find_streams(graph)
        tensors = {tensor: 1 for stream in streams for tensor in stream.tensors}
        quantise_convolutions(graph, streams, measure_activations(model, tensors, tiles, target.parent))
    RemoveUnusedNodesPass()(model)
    for port in (*graph.inputs, *graph.outputs):
        assert port.shape is not None
        port.shape = ir.Shape([1, *port.shape[1:]])
    save_graph(model, target)


def _weights(layers: list[ir.Node]) -> int:
    return sum(weights.size for layer in layers if (weights := constant(layer.inputs[1])) is not None)
