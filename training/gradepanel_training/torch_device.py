"""Where torch trains."""

import torch

from gradepanel.embedding.device import Device
from gradepanel.errors import DeviceError


def torch_device(device: Device) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise DeviceError("torch finds no CUDA device. Check the driver, or use --device cpu.")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
