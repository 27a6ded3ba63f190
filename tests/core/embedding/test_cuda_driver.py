import os

import onnxruntime
import pytest
from tests.support.cuda import Driver, installed

from gradepanel.doctor.check import run_check
from gradepanel.doctor.hardware import check_device
from gradepanel.embedding.cuda_driver import driver_problem
from gradepanel.embedding.device import resolve_device
from gradepanel.errors import DeviceError


@pytest.mark.parametrize(
    ("driver", "device", "message"),
    [
        (Driver(cuda=12040), "cuda", r"offers CUDA 12\.4.* driver 580 or later"),
        (
            Driver(capabilities=[(8, 0), (7, 0)]),
            "cuda:1",
            r"cuda:1 has compute capability 7\.0.* 7\.5 or more",
        ),
        (Driver(cuda=12020, capabilities=[(6, 1)]), "cuda", r"6\.1.*newer card.*580"),
        (Driver(status=803), "cuda", "803: system has unsupported display driver.*restart"),
        (Driver(status=100), "cuda", "finds no card"),
        (Driver(), "cuda:1", "the last card is cuda:0"),
    ],
)
def test_a_card_that_cannot_be_used_is_explained(driver, device, message):
    with installed(driver), pytest.raises(DeviceError, match=message):
        resolve_device(device)


def test_the_limits_are_those_of_the_cuda_that_a_library_was_built_for():
    with installed(Driver(cuda=13000, capabilities=[(7, 5)])):
        assert driver_problem(0, "13.2") is None
    with installed(Driver(cuda=12020, capabilities=[(7, 0)])):
        assert driver_problem(0, "12.8") is None


def test_auto_warns_once_of_a_card_that_it_leaves_idle(caplog):
    with installed(Driver(cuda=12040)):
        assert [resolve_device("auto"), resolve_device("auto")] == ["cpu", "cpu"]
    (warning,) = caplog.messages
    assert "driver 580" in warning


def test_doctor_repeats_all_that_the_runtime_raised_or_printed(capfd):
    def fail(*arguments, **options):
        os.write(
            2, b"\x1b[1;31m2026-01-01 10:00:00.1 [E:onnxruntime:Default, a.cc:1 Get] no libcublas\x1b[m\n"
        )
        raise RuntimeError(f"CUDNN failure 5003: {'details ' * 40}\n")

    with installed(Driver()) as patch:
        patch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load libcudnn.so.9"))
        patch.setattr(onnxruntime, "InferenceSession", fail)
        check = run_check("Device", lambda: check_device("cuda"))
    assert check.status == "failed"
    assert "(CUDNN failure 5003" in check.detail
    assert "Failed to load libcudnn.so.9 no libcublas). If a library is missing, install" in check.detail
    os.write(2, b"heard again")
    assert capfd.readouterr() == ("", "heard again")
