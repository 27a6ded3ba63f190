"""The one way from a torch module to an ONNX file."""

import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

OPSET = 20
"""Fixed, so that a newer torch does not write graphs that an installed service can't load."""


def export_onnx(
    module: torch.nn.Module,
    example_inputs: Sequence[torch.Tensor],
    path: Path,
    input_names: Sequence[str],
    output_names: Sequence[str],
    dynamic_axes: Mapping[str, Mapping[int, str]],
    *,
    rewrite: Callable[[ir.Model], None] = lambda model: None,
) -> None:
    """Put `module` in evaluation mode and write it to `path`.

    `dynamic_axes` names the input axes of any length, as in `{"features": {0: "tiles"}}`. The examples need
    two or more along those axes; the graph then takes one as well. Weights that near ONNX's limit of 2 GB
    go to `path` + ".data", which must stay beside it. `rewrite` may change the graph first.
    """
    for name, example in zip(input_names, example_inputs, strict=True):
        if any(example.shape[axis] < 2 for axis in dynamic_axes.get(name, {})):
            raise ValueError(f"The example for {name!r} needs a length of 2 or more on its dynamic axes.")
    with _quiet():
        program = torch.onnx.export(
            module.eval(),
            tuple(example_inputs),
            input_names=input_names,
            output_names=output_names,
            dynamic_shapes=tuple(dict(dynamic_axes.get(name, {})) for name in input_names),
            opset_version=OPSET,
            verbose=False,
        )
        assert program is not None
        rewrite(program.model)
        # Every node carries the stack trace that made it, with the paths of the exporting machine.
        ClearMetadataAndDocStringPass()(program.model)
        for node in program.model.graph.all_nodes():
            for value in node.outputs:
                value.metadata_props.clear()
        program.save(path, external_data=False)


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the exporter's warnings about its own internals, which no user can mend."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
