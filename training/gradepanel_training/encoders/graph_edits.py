"""Reading, changing and saving ONNX graphs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

MAX_SINGLE_FILE_BYTES = 1_500_000_000
"""ONNX's limit is 2 GB."""


def constant(value: ir.Value | None) -> NDArray[Any] | None:
    tensor = None if value is None else ir.convenience.get_const_tensor(value)
    return None if tensor is None else tensor.numpy()


def operand(node: ir.Node, index: int = 0) -> ir.Value:
    value = node.inputs[index]
    assert value is not None
    return value


def sole_reader(value: ir.Value, op_type: str) -> ir.Node | None:
    """Return the node that reads `value`, if it is of this type and nothing else does."""
    readers = value.consumers()
    return (
        readers[0]
        if len(readers) == 1 and readers[0].op_type == op_type and not value.is_graph_output()
        else None
    )


def insert_node(
    before: ir.Node,
    op_type: str,
    inputs: Sequence[ir.Value | NDArray[Any] | np.generic | None],
    **attributes: Any,
) -> ir.Value:
    """Add a node, and return its output. Arrays become weights. `op_type` may start with a domain."""
    graph = before.graph
    assert graph is not None
    domain, _, name = op_type.rpartition(".")
    if domain:
        graph.opset_imports[domain] = 1
    node = ir.node(name, [None] * len(inputs), attributes, domain=domain)
    graph.insert_before(before, node)
    for index, part in enumerate(inputs):
        if isinstance(part, np.ndarray | np.generic):
            part = ir.Value(name=f"{node.outputs[0].name}_{index}", const_value=ir.tensor(np.asarray(part)))
            graph.register_initializer(part)
        node.replace_input_with(index, part)
    return node.outputs[0]


def save_graph(model: ir.Model, path: Path) -> None:
    weights = (value.const_value for value in model.graph.initializers.values())
    large = sum(tensor.nbytes for tensor in weights if tensor is not None) > MAX_SINGLE_FILE_BYTES
    if not large:
        ir.external_data.load_to_model(model)
    ir.save(model, path, external_data=f"{path.name}.data" if large else None)
