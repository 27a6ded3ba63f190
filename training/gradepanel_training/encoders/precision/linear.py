"""int8 for transformers: their linear layers, which are nearly all of the work.

The cohort's tiles balance each layer's channels and correct its bias. The input's one scale is taken from
each tile as it runs, so unfamiliar tissue is never clipped.
"""

import numpy as np
import onnx_ir as ir

from gradepanel.values import Floats
from gradepanel_training.encoders.graph_edits import constant, insert_node, operand, sole_reader
from gradepanel_training.encoders.precision.activations import Activation
from gradepanel_training.encoders.precision.weights import balancing_factors, round_weights


def linear_layers(graph: ir.Graph) -> dict[ir.Value, list[ir.Node]]:
    """Return the linear layers, grouped by the input that they share."""
    layers: dict[ir.Value, list[ir.Node]] = {}
    for node in graph:
        if (
            node.op_type == "MatMul"
            and (weights := constant(node.inputs[1])) is not None
            and weights.ndim == 2
        ):
            layers.setdefault(operand(node), []).append(node)
    return layers


def quantise_linear(source: ir.Value, layers: list[ir.Node], seen: Activation) -> None:
    folded = [_with_bias_and_gain(layer) for layer in layers]
    peaks = np.max([np.abs(np.asarray(constant(layer.inputs[1]))).max(axis=1) for layer in layers], axis=0)
    factors = balancing_factors(seen.peak, peaks)
    balanced = _divided(source, factors, layers[0])
    for layer, (weights, bias, result) in zip(layers, folded, strict=True):
        levels, scales, shift = round_weights(weights.T * factors, seen.mean / factors)
        matrix, bias = np.ascontiguousarray(levels.T), (bias + shift).astype(np.float32)
        output = insert_node(
            layer, "com.microsoft.DynamicQuantizeMatMul", [balanced, matrix, scales, None, bias]
        )
        if result.is_graph_output():
            output.name, output.type, output.shape, result.name = (
                result.name,
                result.type,
                result.shape,
                output.name,
            )
        result.replace_all_uses_with(output, replace_graph_outputs=True)


def _with_bias_and_gain(layer: ir.Node) -> tuple[Floats, Floats, ir.Value]:
    """Return the weights and bias that also do the additions and layer scales after `layer`, and their
    result.
    """
    weights, result = np.asarray(constant(layer.inputs[1])), layer.outputs[0]
    bias = np.zeros(weights.shape[1], np.float32)
    while step := sole_reader(result, "Add") or sole_reader(result, "Mul"):
        vector = constant(step.inputs[step.inputs[0] is result])
        if vector is None or vector.shape != bias.shape:
            break
        weights, bias = (
            (weights, bias + vector) if step.op_type == "Add" else (weights * vector, bias * vector)
        )
        result = step.outputs[0]
    return weights, bias, result


def _divided(source: ir.Value, factors: Floats, before: ir.Node) -> ir.Value:
    norm = source.producer()
    if norm and norm.op_type == "LayerNormalization":  # It can divide at no cost.
        terms = [constant(term) for term in norm.inputs[1:] if term]
        divided = [term / factors for term in terms if term is not None and term.ndim == 1]
        if len(divided) == len(terms):
            return insert_node(before, norm.op_type, [norm.inputs[0], *divided], **norm.attributes)
    return insert_node(before, "Mul", [source, 1 / factors])
