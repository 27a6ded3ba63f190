"""What flows through a graph when it is given real tiles."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx_ir as ir

from gradepanel.embedding.device import open_session, usable_cores
from gradepanel.embedding.threads import map_in_order
from gradepanel.values import Floats, Pixels
from gradepanel_training.encoders.graph_edits import save_graph


@dataclass(frozen=True)
class Activation:
    """What each channel of a tensor held, over all the tiles."""

    low: Floats
    high: Floats
    mean: Floats

    @property
    def peak(self) -> Floats:
        return np.maximum(-self.low, self.high)

    def divided(self, factors: Floats) -> "Activation":
        return Activation(self.low / factors, self.high / factors, self.mean / factors)


def measure_activations(
    model: ir.Model, channel_axes: Mapping[ir.Value, int | None], tiles: Pixels, workshop: Path
) -> dict[ir.Value, Activation]:
    """Run tiles through a graph, and summarise these tensors by channel.

    A tensor whose axis is None counts as one channel.
    """
    outputs = list(model.graph.outputs)
    with tempfile.TemporaryDirectory(dir=workshop) as folder:
        model.graph.outputs.extend(value for value in channel_axes if value not in outputs)
        save_graph(model, Path(folder) / "observed.onnx")
        while len(model.graph.outputs) > len(outputs):
            model.graph.outputs.pop()
        session = open_session(Path(folder) / "observed.onnx", "cpu")

        def measure(tile: Pixels) -> list[Floats]:
            tensors = session.run([value.name for value in channel_axes], {"tiles": tile[None]})
            return [_summary(*pair) for pair in zip(tensors, channel_axes.values(), strict=True)]

        # Each thread holds all of a tile's activations, which is gigabytes for the largest models.
        by_tile = list(map_in_order(measure, tiles, min(usable_cores(), 4)))
    return {
        value: Activation(rows[:, 0].min(0), rows[:, 1].max(0), rows[:, 2].mean(0))
        for value, rows in zip(channel_axes, map(np.stack, zip(*by_tile, strict=True)), strict=True)
    }


def _summary(tensor: Floats, axis: int | None) -> Floats:
    others = tuple(other for other in range(tensor.ndim) if axis is None or other != axis % tensor.ndim)
    return np.reshape([tensor.min(others), tensor.max(others), tensor.mean(others)], (3, -1))
