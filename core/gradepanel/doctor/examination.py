"""The checks, in order."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from gradepanel.doctor import hardware, install
from gradepanel.doctor.check import Check, run_check
from gradepanel.embedding.device import Device


def run_checks(device: Device = "auto", encoders: Sequence[Path] = ()) -> Iterator[Check]:
    """Run every check, in order. `encoders` are folders of encoders, or of bundles or bags that hold one."""
    yield run_check("Install", install.check_versions)
    yield run_check("ONNX Runtime", install.check_runtime)
    yield run_check("Slide readers", install.check_slide_readers)
    yield run_check("Train extra", install.check_train_extra)
    yield run_check("CPU", hardware.check_processor)
    yield (chosen := run_check("Device", partial(hardware.check_device, device)))
    if chosen.status == "failed":
        return
    for precision in ("fp32", "fp16"):
        yield run_check(f"GPU against CPU, {precision}", partial(hardware.check_agreement, precision, device))
    for folder in encoders:
        yield run_check(str(folder), partial(hardware.check_encoder_agreement, folder, device))
