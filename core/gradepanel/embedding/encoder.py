"""A tile encoder: a folder with `encoder.json` and `encoder.onnx`, run by ONNX Runtime."""

import logging
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from gradepanel.embedding.batches import FixedBatches
from gradepanel.embedding.device import Device, open_session, resolve_device, usable_cores
from gradepanel.embedding.stain import apply_stain_setting, normalise_stain
from gradepanel.embedding.threads import map_in_order
from gradepanel.errors import DeviceError, EncoderError, first_problem, is_newer, needs_upgrade
from gradepanel.recipe import EncoderSpec
from gradepanel.values import Floats, Pixels

SPEC_FILE = "encoder.json"
GRAPH_FILE = "encoder.onnx"
CUDA_BATCH = 64

log = logging.getLogger(__name__)


def read_encoder_spec(folder: Path) -> EncoderSpec:
    try:
        return EncoderSpec.model_validate_json((folder / SPEC_FILE).read_bytes())
    except OSError as error:
        raise EncoderError(f"{folder} is not an encoder folder: it has no readable {SPEC_FILE}.") from error
    except ValidationError as error:
        if is_newer(error):
            raise EncoderError(needs_upgrade(folder)) from error
        raise EncoderError(f"{folder / SPEC_FILE} is invalid ({first_problem(error)}).") from error


class Encoder:
    """Turns tiles into features. Threads can share one.

    A tile's features never depend on its neighbours or on the number of threads. On a CPU each call into the
    graph has one tile on one core, which is also the fastest way. A card gets batches of one shape, and so
    does a CPU that is given a `batch_size`. An int8 encoder always runs on the CPU, a tile at a time: CUDA
    has no kernels for its operators, and they take their ranges from all that is in a call.
    """

    def __init__(self, folder: Path, device: Device = "auto", *, batch_size: int | None = None) -> None:
        self.spec = read_encoder_spec(folder)
        self.device = resolve_device(device)
        if self.spec.precision == "int8":
            if self.device != "cpu":
                log.warning("An int8 encoder runs on the CPU, not on %s. Use fp16 on a card.", self.device)
            self.device, batch_size = "cpu", None
        elif self.device != "cpu":
            batch_size = batch_size or CUDA_BATCH
        try:
            self._session = open_session(folder / GRAPH_FILE, self.device)
        except DeviceError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no other base.
            cause = str(error).partition("\n")[0]
            raise EncoderError(f"The encoder can't be loaded; export it again. {cause}") from error
        self._check_graph(folder)
        self._batches = (
            FixedBatches(self._session, self.spec, self.device, batch_size) if batch_size else None
        )

    @property
    def batch_size(self) -> int:
        """Return how many tiles are embedded at once, which falls if the device runs out of memory."""
        return self._batches.size if self._batches else 1

    def embed(self, tiles: Pixels) -> Floats:
        """Embed tiles × tile_px × tile_px × RGB (uint8) into tiles × features (float32)."""
        side = self.spec.tile_px
        if tiles.dtype != np.uint8 or tiles.shape[1:] != (side, side, 3):
            raise ValueError(
                f"Tiles must be uint8, N × {side} × {side} × 3, not {tiles.dtype} {tiles.shape}."
            )
        if len(tiles) == 0:
            return np.empty((0, self.spec.features), np.float32)
        if self._batches:
            features = self._batches.run(self.graph_input(tiles))
        elif len(tiles) == 1:
            features = self._embed_one(tiles[0])
        else:
            features = np.concatenate(list(map_in_order(self._embed_one, tiles, usable_cores())))
        if not np.isfinite(features).all():
            raise EncoderError(f"The encoder {self.spec.name} gave features that are not finite numbers.")
        return features

    def graph_input(self, tiles: Pixels) -> Pixels:
        """Return the tiles in the stain that the graph expects."""
        if self.spec.stain == "raw":
            return tiles
        return np.stack(list(map_in_order(normalise_stain, tiles, usable_cores())))

    def _embed_one(self, tile: Pixels) -> Floats:
        tile = apply_stain_setting(tile, self.spec.stain)
        (features,) = self._session.run(["features"], {"tiles": np.ascontiguousarray(tile[None])})
        return np.array(features, np.float32)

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
