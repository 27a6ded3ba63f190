"""int8 for convolutional networks, in ranges that the cohort's tiles set.

Tensors stay as bytes from one convolution to the next, through ReLU, residual sums and max pooling.
"""

from typing import Any, NamedTuple

import numpy as np
import onnx_ir as ir

from gradepanel.values import Floats
from gradepanel_training.encoders.graph_edits import constant, insert_node, operand
from gradepanel_training.encoders.precision.activations import Activation
from gradepanel_training.encoders.precision.streams import Stream, is_convolution, result_of
from gradepanel_training.encoders.precision.weights import balancing_factors, round_weights


class _Bytes(NamedTuple):
    levels: ir.Value
    scale: np.float32
    zero: np.uint8


def quantise_convolutions(graph: ir.Graph, streams: list[Stream], seen: dict[ir.Value, Activation]) -> None:
    factors: dict[ir.Value, Floats] = {}
    for stream in streams:
        factors |= dict.fromkeys(stream.tensors, _factors(stream, seen))
    seen = {tensor: seen[tensor].divided(factors[tensor]) for tensor in factors}
    as_bytes: dict[ir.Value, _Bytes] = {}

    def taken_by(node: ir.Node, index: int = 0) -> _Bytes:
        if (tensor := operand(node, index)) not in as_bytes:
            divided = (
                insert_node(node, "Div", [tensor, _planes(factors[tensor])])
                if np.any(factors[tensor] != 1)
                else tensor
            )
            grid = _grid(seen[tensor])
            as_bytes[tensor] = _Bytes(insert_node(node, "QuantizeLinear", [divided, *grid]), *grid)
        return as_bytes[tensor]

    steps = {node for stream in streams for node in stream.steps}
    for node in [node for node in graph if node in steps or is_convolution(node)]:
        result = result_of(node)
        source, grid = taken_by(node), _grid(seen[result])
        if node.op_type == "Conv":
            tensor = operand(node)
            weights, scales, bias = _weights(
                node, factors[tensor], factors[result], seen[tensor], source.scale
            )
            inputs: list[Any] = [*source, weights, scales, np.zeros_like(scales, np.int8), *grid, bias]
            levels = insert_node(node, "QLinearConv", inputs, **node.attributes)
        elif node.op_type == "Add":
            levels = insert_node(node, "com.microsoft.QLinearAdd", [*source, *taken_by(node, 1), *grid])
        else:
            levels, grid = insert_node(node, "MaxPool", [source.levels], **node.attributes), source[1:]
        as_bytes[result] = _Bytes(levels, *grid)

        # For whatever else reads it. If nothing does, these nodes are removed as unused.
        floats = insert_node(
            node, "Mul", [insert_node(node, "DequantizeLinear", as_bytes[result]), _planes(factors[result])]
        )
        for reader, index in tuple(result.uses()):
            if reader not in steps and not (is_convolution(reader) and index == 0):
                reader.replace_input_with(index, floats)


def _factors(stream: Stream, seen: dict[ir.Value, Activation]) -> Floats:
    peaks: Floats = np.max([seen[tensor].peak for tensor in stream.tensors], axis=0)
    readers = [node for tensor in stream.tensors for node in tensor.consumers() if is_convolution(node)]
    if not stream.made_as_bytes:  # Dividing would be a pass of its own.
        return np.ones_like(peaks)
    shares = [np.ones_like(peaks) * 1e-9]
    for reader in readers:
        kernel = np.abs(_grouped(reader)).max(axis=3)
        shares.append((kernel / np.maximum(kernel.max(axis=2, keepdims=True), 1e-30)).max(axis=1).ravel())
    return balancing_factors(peaks, np.max(shares, axis=0))


def _weights(
    node: ir.Node, into: Floats, out_of: Floats, source: Activation, input_scale: np.float32
) -> tuple[Any, Floats, Any]:
    kernel = _grouped(node)
    groups, outputs = len(kernel), len(out_of)

    def by_weight(channels: Floats) -> Floats:
        return np.broadcast_to(channels.reshape(groups, 1, -1, 1), kernel.shape).reshape(outputs, -1)

    balanced = kernel.reshape(outputs, -1) * by_weight(into) / out_of[:, None]
    levels, scales, shift = round_weights(balanced, by_weight(source.mean))
    own = constant(node.inputs[2]) if len(node.inputs) > 2 else None
    bias = np.rint((shift + (0 if own is None else own / out_of)) / (scales * input_scale))
    shape = np.shape(np.asarray(constant(node.inputs[1])))
    return levels.reshape(shape), scales, bias.clip(-(2**30), 2**30).astype(np.int32)


def _grouped(node: ir.Node) -> Floats:
    """Return a convolution's weights as groups × outputs × inputs × taps."""
    kernel, groups = np.asarray(constant(node.inputs[1])), node.attributes.get_int("group", 1)
    return kernel.reshape(groups, len(kernel) // groups, kernel.shape[1], -1)


def _grid(activation: Activation) -> tuple[np.float32, np.uint8]:
    """Return a grid of bytes that covers the whole range: on ResNet-50, clipping even the top 30% of it cost
    far more than it saved.
    """
    low, high = min(activation.low.min(), 0), max(activation.high.max(), 1e-6)
    scale = (high - low) / 255
    return np.float32(scale), np.uint8(round(-low / scale))


def _planes(channels: Floats) -> Floats:
    return channels.reshape(-1, 1, 1)
