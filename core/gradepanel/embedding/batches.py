"""How a card runs an encoder: batches of one shape, in buffers that stay on the device."""

import logging
import re
import threading

import numpy as np
from onnxruntime import InferenceSession, OrtValue

from gradepanel.embedding.device import card_of
from gradepanel.errors import DeviceError
from gradepanel.recipe import EncoderSpec
from gradepanel.values import Floats, Pixels

# ONNX Runtime has no error class for it. These are the words of its arena, CUDA, cuBLAS, cuDNN and C++.
_OUT_OF_MEMORY = re.compile(
    "failed to allocate|available memory of|out of memory|alloc_failed|bad_alloc", re.I
)

log = logging.getLogger(__name__)


class FixedBatches:
    """Runs an encoder on a card in batches of one shape.

    A new shape makes a card choose its kernels again, so a short batch is padded. Threads take turns.
    """

    def __init__(self, session: InferenceSession, spec: EncoderSpec, device: str, size: int) -> None:
        self.size = size
        self._session, self._spec, self._device = session, spec, device
        self._turn = threading.Lock()
        self._buffers: tuple[OrtValue, OrtValue] | None = None
        # The first batch chooses kernels and claims memory, which no slide should wait for or fail on.
        self.run(np.zeros((1, spec.tile_px, spec.tile_px, 3), np.uint8))

    def run(self, tiles: Pixels) -> Floats:
        features = np.empty((len(tiles), self._spec.features), np.float32)
        done = 0
        with self._turn:
            while done < len(tiles):
                batch = tiles[done : done + self.size]
                try:
                    features[done : done + len(batch)] = self._run_padded(batch)
                    done += len(batch)
                except Exception as error:  # ONNX Runtime's errors share no other base.
                    if not _OUT_OF_MEMORY.search(str(error)):
                        raise
                    self._halve(error)
        return features

    def _run_padded(self, batch: Pixels) -> Floats:
        count, shape = len(batch), (self.size, *batch.shape[1:])
        if self._buffers is None:
            card = card_of(self._device)
            place = ("cpu", 0) if card is None else ("cuda", card)
            self._buffers = (
                OrtValue.ortvalue_from_shape_and_type(shape, np.uint8, *place),
                OrtValue.ortvalue_from_shape_and_type((self.size, self._spec.features), np.float32, *place),
            )
        tiles, features = self._buffers
        if count < self.size:
            batch = np.concatenate([batch, np.zeros((self.size - count, *shape[1:]), np.uint8)])
        tiles.update_inplace(np.ascontiguousarray(batch))
        binding = self._session.io_binding()
        binding.bind_ortvalue_input("tiles", tiles)
        binding.bind_ortvalue_output("features", features)
        binding.synchronize_inputs()
        self._session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return np.asarray(features.numpy()[:count])

    def _halve(self, error: Exception) -> None:
        if self.size == 1:
            raise DeviceError(
                f"{self._device} has too little free memory for one tile with {self._spec.name}. "
                "Stop what else runs on it, or choose another device."
            ) from error
        self.size, self._buffers = self.size // 2, None
        log.warning("%s ran out of memory, so batches now have %d tiles.", self._device, self.size)
