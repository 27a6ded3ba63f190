"""The checks, in order."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from gradepanel.doctor import hardware, install
from gradepanel.doctor.check import Check, attempt
from gradepanel.embedding.device import Device


def examine(device: Device = "auto", encoders: Sequence[Path] = ()) -> Iterator[Check]:
    """`encoders` are folders of encoders, or of bundles or bags that hold one."""
    yield attempt("Install", install.versions)
    yield attempt("ONNX Runtime", install.runtime)
    yield attempt("Slide readers", install.slide_readers)
    yield attempt("Train extra", install.train_extra)
    yield attempt("CPU", hardware.processor)
    yield (chosen := attempt("Device", partial(hardware.chosen_device, device)))
    if chosen.status == "failed":
        return
    for precision in ("fp32", "fp16"):
        yield attempt(f"GPU against CPU, {precision}", partial(hardware.agreement, precision, device))
    for folder in encoders:
        yield attempt(str(folder), partial(hardware.encoder_agreement, folder, device))
