"""An fp16 graph from an fp32 one. It still takes bytes and gives float32."""

from pathlib import Path

import onnx
import onnx_ir as ir
from onnxruntime.transformers.float16 import convert_float_to_float16

from gradepanel.errors import EncoderError
from gradepanel.values import Pixels
from gradepanel_training.encoders.graph_edits import constant, save_graph
from gradepanel_training.encoders.precision.activations import measure_activations

MAX_MAGNITUDE = 65504 / 2
"""Half of fp16's largest number, which leaves room for tiles that were not seen."""
_GROWING = {"Conv", "MatMul", "Gemm", "Add", "Mul", "Div", "Pow", "Exp", "BatchNormalization", "ReduceSum"}
_RANGE_TILES = 8


def write_fp16(source: Path, target: Path, tiles: Pixels) -> None:
    _require_range(ir.load(source), tiles[:_RANGE_TILES], target.parent)
    # The export already states every tensor's type, and inferring them again fails above 2 GB.
    model = ir.from_proto(
        convert_float_to_float16(onnx.load(source), keep_io_types=True, disable_shape_infer=True)
    )
    model.graph.sort()
    save_graph(model, target)


def _require_range(model: ir.Model, tiles: Pixels, workshop: Path) -> None:
    """Raise if a weight or an activation is too large for fp16.

    A CPU runs most of an fp16 graph in fp32, so comparing features there would miss an overflow.
    """
    tensors = [
        node.outputs[0]
        for node in model.graph
        if node.op_type in _GROWING and node.outputs[0].dtype in (None, ir.DataType.FLOAT)
    ]
    peaks = [
        seen.peak.max()
        for seen in measure_activations(model, dict.fromkeys(tensors), tiles, workshop).values()
    ]
    weights = (
        constant(value) for value in model.graph.initializers.values() if value.dtype == ir.DataType.FLOAT
    )
    peak = max([*peaks, *(abs(array).max(initial=0) for array in weights if array is not None)])
    if peak > MAX_MAGNITUDE:
        raise EncoderError(f"This encoder's numbers reach {peak:.3g}, which is too large for fp16. Use fp32.")
