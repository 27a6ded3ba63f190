from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime as ort
import pytest
from tests.support.encoders import needs_a_card, write_tiny_encoder
from tests.support.slides import tissue_picture

from gradepanel.embedding.batches import FixedBatches
from gradepanel.embedding.device import CPU, CUDA
from gradepanel.embedding.encoder import Encoder, read_encoder_spec
from gradepanel.errors import DeviceError

TILES = np.stack([tissue_picture(128, 128, seed) for seed in range(11)])
MEGABYTE = 2**20

on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda:0", marks=needs_a_card)])


@pytest.fixture
def folder(tmp_path):
    write_tiny_encoder(tmp_path, tile_px=128)
    return tmp_path


def session_with_memory(folder, device, limit):
    """ONNX Runtime's own arena enforces the limit, on the CPU as on a card."""
    graph, options = folder / "encoder.onnx", ort.SessionOptions()
    options.log_severity_level = 4
    if device != "cpu":
        return ort.InferenceSession(graph, options, [(CUDA, {"gpu_mem_limit": limit, "use_tf32": 0})])
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({"max_mem": limit}))
    options.add_session_config_entry("session.use_env_allocators", "1")
    return ort.InferenceSession(graph, options, [CPU])


@on_each_device
def test_padding_place_and_company_change_nothing(folder, device):
    encoder = Encoder(folder, device, batch_size=4)
    features = encoder.embed(TILES)
    np.testing.assert_allclose(features, Encoder(folder, "cpu").embed(TILES), atol=1e-5)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(encoder.embed, TILES[:, None]))
    assert np.array_equal(np.concatenate(alone), features)
    assert np.array_equal(encoder.embed(TILES[::-2]), features[::-2])


@on_each_device
def test_the_batch_is_halved_until_it_fits(folder, device, caplog):
    session = session_with_memory(folder, device, 16 * MEGABYTE)
    batches = FixedBatches(session, read_encoder_spec(folder), device, 128)
    assert 1 < batches.size < 64
    assert "ran out of memory" in caplog.text
    tiles = np.tile(TILES, (7, 1, 1, 1))
    np.testing.assert_allclose(batches.run(tiles), Encoder(folder, "cpu").embed(tiles), atol=1e-5)


def test_no_room_for_one_tile_is_the_devices_error(tmp_path):
    spec = write_tiny_encoder(tmp_path, tile_px=1024)
    with pytest.raises(DeviceError, match="too little free memory"):
        FixedBatches(session_with_memory(tmp_path, "cpu", 4 * MEGABYTE), spec, "cpu", 2)


def test_another_error_does_not_shrink_the_batch(folder):
    encoder = Encoder(folder, "cpu", batch_size=4)
    batches = FixedBatches(encoder._session, encoder.spec, "cpu", 4)
    with pytest.raises(RuntimeError):
        batches.run(TILES[:, :64])
    assert batches.size == 4
