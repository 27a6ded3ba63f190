"""A tile encoder: a folder with `encoder.json` and `encoder.onnx`, run by ONNX Runtime."""

import threading
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from gradepanel.embedding.device import Device, open_session, resolve_device, usable_cores
from gradepanel.embedding.threads import map_in_order
from gradepanel.errors import DeviceError, EncoderError, first_problem
from gradepanel.recipe import EncoderSpec
from gradepanel.values import Floats, Pixels

SPEC_FILE = "encoder.json"
GRAPH_FILE = "encoder.onnx"
CUDA_BATCH = 64


def read_encoder_spec(folder: Path) -> EncoderSpec:
    try:
        return EncoderSpec.model_validate_json((folder / SPEC_FILE).read_bytes())
    except OSError as error:
        raise EncoderError(f"{folder} is not an encoder folder: it has no readable {SPEC_FILE}.") from error
    except ValidationError as error:
        raise EncoderError(f"{folder / SPEC_FILE} is invalid ({first_problem(error)}).") from error


class Encoder:
    """Turns tiles into features. Threads can share one.

    Every call into the graph has `batch_size` tiles, so a tile's features never depend on its neighbours or
    on the number of threads. On a CPU that is one tile on one core, which is also the fastest way.
    """

    def __init__(self, folder: Path, device: Device = "auto") -> None:
        self.spec = read_encoder_spec(folder)
        self.device = resolve_device(device)
        self.batch_size = CUDA_BATCH if self.device == "cuda" else 1
        self._card = threading.Lock()
        try:
            self._session = open_session(folder / GRAPH_FILE, self.device)
        except DeviceError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no other base.
            cause = str(error).partition("\n")[0]
            raise EncoderError(f"The encoder can't be loaded; export it again. {cause}") from error
        self._check_graph(folder)
        if self.device == "cuda":  # The first batch chooses kernels and claims the card's memory.
            self.embed(np.zeros((1, self.spec.tile_px, self.spec.tile_px, 3), np.uint8))

    def embed(self, tiles: Pixels) -> Floats:
        """tiles × tile_px × tile_px × RGB (uint8) → tiles × features (float32)"""
        side = self.spec.tile_px
        if tiles.dtype != np.uint8 or tiles.shape[1:] != (side, side, 3):
            raise ValueError(
                f"Tiles must be uint8, N × {side} × {side} × 3, not {tiles.dtype} {tiles.shape}."
            )
        if len(tiles) == 0:
            return np.empty((0, self.spec.features), np.float32)
        if len(tiles) <= self.batch_size:
            return self._embed_batch(tiles)
        batches = (tiles[start : start + self.batch_size] for start in range(0, len(tiles), self.batch_size))
        return np.concatenate(list(map_in_order(self._embed_batch, batches, usable_cores())))

    def _embed_batch(self, tiles: Pixels) -> Floats:
        count = len(tiles)
        if self.batch_size == 1:
            (output,) = self._session.run(["features"], {"tiles": np.ascontiguousarray(tiles)})
        else:
            padded = np.zeros((self.batch_size, *tiles.shape[1:]), np.uint8)
            padded[:count] = tiles
            with self._card:  # Batches side by side would only multiply the card's memory.
                (output,) = self._session.run(["features"], {"tiles": padded})
        features = np.array(output[:count], np.float32)
        if not np.isfinite(features).all():
            raise EncoderError(f"The encoder {self.spec.name} gave features that are not finite numbers.")
        return features

    def _check_graph(self, folder: Path) -> None:
        ports = {port.name: port for port in (*self._session.get_inputs(), *self._session.get_outputs())}
        side = self.spec.tile_px
        for name, shape in (("tiles", [side, side, 3]), ("features", [self.spec.features])):
            found = ports[name].shape[1:] if name in ports else []
            if len(found) != len(shape) or any(
                isinstance(size, int) and size != stated for size, stated in zip(found, shape, strict=True)
            ):
                raise EncoderError(
                    f"{folder / GRAPH_FILE} has no '{name}' of shape {shape}, as {SPEC_FILE} says it has. "
                    "Export the encoder again."
                )
