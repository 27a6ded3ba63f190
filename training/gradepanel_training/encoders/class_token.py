"""A transformer that gives only its class token need not finish its last block for the other tokens."""

import numpy as np
import onnx_ir as ir
from onnx_ir.passes.common import RemoveUnusedNodesPass

from gradepanel_training.encoders.graph_edits import constant, insert_node

_TOKEN_BY_TOKEN = {"Add", "Mul", "Gelu", "Sigmoid", "MatMul", "LayerNormalization", "Split"}


def drop_unread_tokens(model: ir.Model) -> None:
    """Move the choice of token 0 as early as it can go, which changes no result."""
    for node in list(model.graph):
        if node.op_type != "Gather" or node.attributes.get_int("axis") != 1:
            continue
        tokens, index = node.inputs[0], constant(node.inputs[1])
        if _is_tokens(tokens) and index is not None and index.shape == () and index == 0:
            assert tokens is not None
            node.replace_input_with(0, _first_token(tokens, node, {}))
    RemoveUnusedNodesPass()(model)


def _first_token(tokens: ir.Value, before: ir.Node, known: dict[ir.Value, ir.Value]) -> ir.Value:
    """Return a tensor's first token, as batch × 1 × width."""
    if tokens in known:
        return known[tokens]
    maker = tokens.producer()
    if maker and _is_token_by_token(maker) and not _feeds_attention(tokens):
        inputs = [
            _first_token(part, before, known) if part and _is_tokens(part) else part for part in maker.inputs
        ]
        copy = ir.node(maker.op_type, inputs, dict(maker.attributes), num_outputs=len(maker.outputs))
        assert before.graph is not None
        before.graph.insert_before(before, copy)
        known.update(zip(maker.outputs, copy.outputs, strict=True))
    else:
        known[tokens] = insert_node(before, "Gather", [tokens, np.array([0], np.int64)], axis=1)
    known[tokens].type = tokens.type
    return known[tokens]


def _is_tokens(value: ir.Value | None) -> bool:
    return value is not None and value.shape is not None and len(value.shape) == 3


def _is_token_by_token(node: ir.Node) -> bool:
    if node.op_type not in _TOKEN_BY_TOKEN or node.attributes.get_int("axis", -1) not in (-1, 2):
        return False
    if node.op_type == "MatMul":
        weights = constant(node.inputs[1])
        return weights is not None and weights.ndim == 2
    return all(
        _is_tokens(part) or (part and part.shape is not None and len(part.shape) < 2) for part in node.inputs
    )


def _feeds_attention(tokens: ir.Value) -> bool:
    """Return whether all these tokens are needed anyway, so that working one out again would save nothing."""
    seen, waiting = set(), list(tokens.consumers())
    while waiting:
        if (node := waiting.pop()).op_type in ("MultiHeadAttention", "Softmax"):
            return True
        if node not in seen:
            seen.add(node)
            waiting += node.successors()
    return False
