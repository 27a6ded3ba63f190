"""Where ONNX graphs run. ONNX Runtime falls back to the CPU with only a warning, so CUDA is proved."""

import ctypes
import io
import math
import os
import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import onnxruntime

from gradepanel.errors import DeviceError

Device: TypeAlias = Literal["auto", "cuda", "cpu"]

CUDA = "CUDAExecutionProvider"
CPU = "CPUExecutionProvider"
_ERRORS_ONLY = 3

# The graph y = MatMul(c, c), c = Conv(x, x), which needs both cuBLAS and cuDNN. It is spelled out because
# the plain install has no package that can build one.
PROBE_GRAPH = bytes.fromhex(
    "08093a650a0f0a01780a01781201632204436f6e760a110a01630a016312017922064d61744d756c120570726f62655a"
    "1b0a017812160a14080112100a0208010a0208010a0208020a020802621b0a017912160a14080112100a0208010a0208"
    "010a0208010a02080142040a001011"
)


def usable_cores() -> int:
    """The cores that this process may use, by its affinity mask and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, quota_cores(Path("/sys/fs/cgroup")) or cores)


def quota_cores(cgroup: Path) -> int | None:
    """The CPU quota of a control group (version 2 or 1), rounded up. None if it has none."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = (int(word) for name in names for word in (cgroup / name).read_text().split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            return math.ceil(quota / period)
    return None


def resolve_device(device: Device) -> Literal["cuda", "cpu"]:
    """The device that will really be used. `cuda` is an error unless a graph has run on it."""
    if device not in ("auto", "cuda", "cpu"):
        raise DeviceError(f"There is no device {device!r}. Choose auto, cuda or cpu.")
    if device == "cpu":
        return "cpu"
    problem = _cuda_problem()
    if problem and device == "cuda":
        raise DeviceError(f"CUDA can't be used: {problem}. Mend that, or choose the device cpu or auto.")
    return "cpu" if problem else "cuda"


def open_session(path: Path, device: Device, threads: int = 1) -> onnxruntime.InferenceSession:
    return start_session(path, CUDA if resolve_device(device) == "cuda" else CPU, threads)


def start_session(graph: Path | bytes, provider: str, threads: int = 1) -> onnxruntime.InferenceSession:
    """A session that runs on `provider`, or a DeviceError."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    # TF32, and convolutions chosen by timing, would make features differ between runs and from the CPU's.
    settings = {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"} if provider == CUDA else {}
    session = onnxruntime.InferenceSession(graph, options, [(provider, settings)], enable_fallback=False)
    if provider not in session.get_providers():
        raise DeviceError(
            "ONNX Runtime fell back to the CPU. Install gradepanel[gpu] for the CUDA libraries."
        )
    return session


@cache
def _cuda_problem() -> str | None:
    if CUDA not in onnxruntime.get_available_providers():
        return "this build of ONNX Runtime has no CUDA support"
    # The driver is asked first because ONNX Runtime can't look for a card without printing errors.
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "no NVIDIA driver is installed"
    if driver.cuInit(0) != 0:
        return "the NVIDIA driver finds no card"
    with redirect_stdout(io.StringIO()):  # Its remarks would land among a command's results.
        onnxruntime.preload_dlls()
    try:
        start_session(PROBE_GRAPH, CUDA).run(None, {"x": np.ones((1, 1, 2, 2), np.float32)})
    except Exception:  # ONNX Runtime's errors share no other base.
        return "a trial graph did not run on the card (gradepanel[gpu] installs the CUDA libraries)"
    return None
