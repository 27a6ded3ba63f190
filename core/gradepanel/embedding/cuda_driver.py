"""What NVIDIA's driver says about a card. The runtimes' own errors seldom name the cause."""

import ctypes
import sys

NO_DRIVER = (
    "no NVIDIA driver is installed. Install one, or start the container with the NVIDIA Container Toolkit"
)
NO_CARD = "the NVIDIA driver finds no card. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES"
LEAST_DRIVER = {12: 525, 13: 580}
"""The oldest driver for each major version of CUDA."""
LEAST_CAPABILITY = {13: (7, 5)}

# From cuda.h.
_ERROR_NO_DEVICE = 100
_CAPABILITY_ATTRIBUTES = (75, 76)


def driver_problem(card: int, cuda_version: str) -> str | None:
    """Return why a library that was built for `cuda_version`, such as 13.0, can't use this card, and the
    mend.
    """
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return NO_DRIVER
    cards = ctypes.c_int()
    status = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(cards))
    if status not in (0, _ERROR_NO_DEVICE):
        text = ctypes.c_char_p()
        driver.cuGetErrorString(status, ctypes.byref(text))
        return (
            f"the NVIDIA driver does not start (error {status}: {(text.value or b'unknown').decode()}). "
            "Check `nvidia-smi`, and restart the machine if the driver was just updated"
        )
    if not cards.value:
        return NO_CARD
    if card >= cards.value:
        return f"there is no cuda:{card}, and the last card is cuda:{cards.value - 1}"
    needed = int(cuda_version.partition(".")[0] or 0)
    return "; and ".join(filter(None, (_old_card(driver, card, needed), _old_driver(driver, needed)))) or None


def _old_card(driver: ctypes.CDLL, card: int, needed: int) -> str | None:
    handle, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    driver.cuDeviceGet(ctypes.byref(handle), card)
    for value, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
        driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, handle)
    least = LEAST_CAPABILITY.get(needed, (0, 0))
    if not major.value or (major.value, minor.value) >= least:
        return None
    return (
        f"cuda:{card} has compute capability {major.value}.{minor.value}, and CUDA {needed} needs "
        f"{least[0]}.{least[1]} or more. Use a newer card, or builds of ONNX Runtime and torch for CUDA 12"
    )


def _old_driver(driver: ctypes.CDLL, needed: int) -> str | None:
    """Say whether the driver is too old, judged by the CUDA that it offers, which NVIDIA's compatibility
    package can raise.
    """
    offered = ctypes.c_int()
    driver.cuDriverGetVersion(ctypes.byref(offered))
    major, minor = divmod(offered.value // 10, 100)
    if not 0 < major < needed:
        return None
    wanted = f"driver {LEAST_DRIVER[needed]} or later" if needed in LEAST_DRIVER else "a newer driver"
    return (
        f"the NVIDIA driver is too old: it offers CUDA {major}.{minor}, and CUDA {needed} is needed. "
        f"Install {wanted}"
    )
