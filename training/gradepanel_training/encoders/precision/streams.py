"""The tensors of a convolutional network that can stay as bytes, grouped by the channels that they share."""

from dataclasses import dataclass, field

import onnx_ir as ir

from gradepanel_training.encoders.graph_edits import constant, operand, sole_reader


@dataclass(eq=False)
class Stream:
    """Tensors that share their channels.

    Sums and max pooling keep channels apart, so scaling a channel means scaling it in all of these.
    """

    tensors: list[ir.Value]
    steps: list[ir.Node] = field(default_factory=list)
    """The sums and poolings between them."""
    made_as_bytes: bool = True


def find_streams(graph: ir.Graph) -> list[Stream]:
    stream_of: dict[ir.Value, Stream] = {}
    for node in graph:
        inputs = [stream_of.get(tensor) if tensor else None for tensor in node.inputs]
        if is_convolution(node):
            stream_of.setdefault(operand(node), Stream([operand(node)], made_as_bytes=False))
            stream_of[result_of(node)] = Stream([result_of(node)])
        elif _keeps_channels(node) and all(inputs):
            joined = Stream([result_of(node)], [node])
            for stream in dict.fromkeys(filter(None, inputs)):
                joined.tensors += stream.tensors
                joined.steps += stream.steps
                joined.made_as_bytes &= stream.made_as_bytes
            stream_of |= dict.fromkeys(joined.tensors, joined)
    return list(dict.fromkeys(stream_of.values()))


def is_convolution(node: ir.Node) -> bool:
    weights = [constant(value) for value in node.inputs[1:] if value] if node.op_type == "Conv" else [None]
    return all(part is not None for part in weights) and getattr(weights[0], "ndim", 0) == 4


def result_of(node: ir.Node) -> ir.Value:
    """Return a node's output after its ReLU, if it has one: a range of bytes that starts at zero does the
    same.
    """
    relu = None if node.op_type == "MaxPool" else sole_reader(node.outputs[0], "Relu")
    return (relu or node).outputs[0]


def _keeps_channels(node: ir.Node) -> bool:
    if node.op_type == "Add":
        return operand(node, 0).shape == operand(node, 1).shape
    return node.op_type == "MaxPool" and len(node.outputs) == 1
