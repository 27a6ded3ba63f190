import os
import subprocess
import sys

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError

from gradepanel.embedding.device import (
    CPU,
    CUDA,
    PROBE_GRAPH,
    Device,
    card_of,
    quota_cores,
    resolve_device,
    start_session,
)
from gradepanel.errors import DeviceError

without_a_card = pytest.mark.skipif(resolve_device("auto") == "cuda", reason="needs a machine with no GPU")


def python(code):
    imports = "import os; from gradepanel.embedding.device import *; "
    return subprocess.run([sys.executable, "-c", imports + code], capture_output=True, text=True, check=True)


@without_a_card
def test_auto_chooses_the_cpu_in_silence():
    finished = python("print(resolve_device('auto'))")
    assert (finished.stdout, finished.stderr) == ("cpu\n", "")


@without_a_card
def test_cuda_is_an_error_where_it_cannot_run():
    with pytest.raises(DeviceError, match="CUDA can't be used"):
        resolve_device("cuda")


@without_a_card
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_session_that_does_not_get_cuda_is_an_error():
    with pytest.raises(DeviceError):
        start_session(PROBE_GRAPH, CUDA)


@pytest.mark.parametrize(
    "name", ["gpu", "cuda:", "cuda:-1", "cpu:0", "cuda:1\n", "cuda:" + "9" * 5000], ids=range(6)
)
def test_an_unknown_device_is_an_error(name):
    with pytest.raises(DeviceError, match="auto, cpu, cuda, or cuda:N"):
        resolve_device(name)
    with pytest.raises(ValidationError, match="no device"):
        TypeAdapter(Device).validate_python(name)


def test_a_device_can_name_its_card():
    assert TypeAdapter(Device).validate_python("cuda:3") == "cuda:3"
    assert [card_of(name) for name in ("auto", "cpu", "cuda", "cuda:12")] == [None, None, 0, 12]
    with pytest.raises(DeviceError, match="CUDA can't be used"):
        resolve_device("cuda:999")


def test_the_probe_is_a_graph_that_runs():
    (result,) = start_session(PROBE_GRAPH, CPU).run(None, {"x": np.ones((1, 1, 2, 2), np.float32)})
    assert result.item() == 16


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs affinity masks")
def test_cores_follow_the_affinity_mask():
    assert (
        python("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); print(usable_cores())").stdout
        == "1\n"
    )


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, None),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_a_containers_quota_is_read_in_both_layouts(tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert quota_cores(tmp_path) == cores
