"""Where ONNX graphs run. ONNX Runtime falls back to the CPU with only a warning, so CUDA is proved."""

import logging
import math
import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import numpy as np
from pydantic import AfterValidator

from gradepanel.embedding.cuda_driver import NO_CARD, NO_DRIVER, driver_problem
from gradepanel.embedding.runtime_output import captured_output, one_line
from gradepanel.errors import DeviceError

# Loaded where it is used: whatever reads the service's settings needs `Device`, and may run no graph.
if TYPE_CHECKING:
    from onnxruntime import InferenceSession

CUDA = "CUDAExecutionProvider"
CPU = "CPUExecutionProvider"
CUDA_SETTINGS = {
    # TF32, and convolutions chosen by timing, would make features differ between runs and from the CPU's.
    "use_tf32": "0",
    "cudnn_conv_algo_search": "HEURISTIC",
    # Shapes are fixed, so growing by doubling would only take memory from other workers on the card.
    "arena_extend_strategy": "kSameAsRequested",
}
NO_SUPPORT = "this build of ONNX Runtime has no CUDA support. gradepanel installs one that has only on x86-64"
_ERRORS_ONLY = 3

log = logging.getLogger(__name__)

# The graph y = MatMul(c, c), c = Conv(x, x), which needs both cuBLAS and cuDNN. It is spelled out because
# the plain install has no package that can build one.
PROBE_GRAPH = bytes.fromhex(
    "08093a650a0f0a01780a01781201632204436f6e760a110a01630a016312017922064d61744d756c120570726f62655a"
    "1b0a017812160a14080112100a0208010a0208010a0208020a020802621b0a017912160a14080112100a0208010a0208"
    "010a0208010a02080142040a001011"
)


def _named(device: str) -> str:
    if not re.fullmatch("auto|cpu|cuda(:(0|[1-9][0-9]{0,2}))?", device):
        raise ValueError(f"There is no device {device!r}. Choose auto, cpu, cuda, or cuda:N for card N")
    return device


Device: TypeAlias = Annotated[str, AfterValidator(_named)]
"""auto, cpu, cuda or cuda:N. As the type of a pydantic field, it refuses anything else."""


def card_of(device: Device) -> int | None:
    """Return the card that a device names, counted from 0 among those that CUDA_VISIBLE_DEVICES leaves."""
    try:
        kind, _, card = _named(device).partition(":")
    except ValueError as error:
        raise DeviceError(f"{error}.") from None
    return int(card or 0) if kind == "cuda" else None


def usable_cores() -> int:
    """Return the cores that this process may use, by its affinity mask and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, quota_cores(Path("/sys/fs/cgroup")) or cores)


def quota_cores(cgroup: Path) -> int | None:
    """Return the CPU quota of a control group (version 2 or 1), rounded up, or None if it has none."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = (int(word) for name in names for word in (cgroup / name).read_text().split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            return math.ceil(quota / period)
    return None


def resolve_device(device: Device) -> Device:
    """Return the device that will really be used, never `auto`.

    A card is an error unless a graph has run on it.
    """
    card = card_of(device)
    if card is None:
        if device == "auto" and (problem := cuda_problem(0)):
            warn_of_idle_card("The encoder", problem)
        return "cpu" if device == "cpu" or cuda_problem(0) else "cuda"
    if problem := cuda_problem(card):
        raise DeviceError(f"CUDA can't be used: {problem}. Or choose the device cpu or auto.")
    return device


def open_session(graph: Path | bytes, device: Device) -> "InferenceSession":
    card = card_of(resolve_device(device))
    return start_session(graph, CPU if card is None else CUDA, card or 0)


def start_session(graph: Path | bytes, provider: str, card: int = 0) -> "InferenceSession":
    """Start a session that runs on `provider`, or raise DeviceError.

    Each call takes one core; threads can share it.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    settings = {"device_id": str(card), **CUDA_SETTINGS} if provider == CUDA else {}
    session = onnxruntime.InferenceSession(graph, options, [(provider, settings)], enable_fallback=False)
    session.disable_fallback()  # Version 1.22 ignores the keyword, and would move a failed run to the CPU.
    if provider not in session.get_providers():
        raise DeviceError("ONNX Runtime fell back to the CPU.")
    return session


@cache
def cuda_problem(card: int) -> str | None:
    """Return why this card can't be used and how to mend that, or None if it can."""
    import onnxruntime

    if CUDA not in onnxruntime.get_available_providers():
        return NO_SUPPORT
    # The driver is asked first because ONNX Runtime can't look for a card without printing errors.
    if problem := driver_problem(card, getattr(onnxruntime, "cuda_version", None) or ""):
        return problem
    try:
        with captured_output() as printed:
            onnxruntime.preload_dlls()
            start_session(PROBE_GRAPH, CUDA, card=card).run(None, {"x": np.ones((1, 1, 2, 2), np.float32)})
    except Exception as error:  # ONNX Runtime's errors share no other base.
        said = one_line(f"{error} {printed.getvalue()}")
        return (
            f"a trial graph did not run on the card ({said}). "
            "If a library is missing, install the `gpu` extra; if memory is, stop what else uses the card"
        )
    return None


@cache
def warn_of_idle_card(work: str, problem: str) -> None:
    """Warn once that `auto` chose the CPU on a machine that has a card."""
    if problem not in (NO_SUPPORT, NO_DRIVER, NO_CARD):
        log.warning("%s runs on the CPU, because %s.", work, problem)
