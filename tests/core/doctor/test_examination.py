import numpy as np
from tests.support.encoders import needs_a_card, write_tiny_encoder

from gradepanel.doctor.examination import run_checks
from gradepanel.doctor.hardware import judge_fidelity


def test_a_damaged_encoder_fails_and_the_next_is_still_tried(tmp_path):
    for name in ("damaged", "sound"):
        write_tiny_encoder(tmp_path / name, tile_px=32)
    (tmp_path / "damaged" / "encoder.onnx").write_text("damaged")
    *_, damaged, sound = run_checks("cpu", [tmp_path / "damaged", tmp_path / "sound"])
    assert (damaged.status, sound.status) == ("failed", "ok")


def test_two_builds_of_onnx_runtime_fail(tmp_path, monkeypatch):
    for name in ("onnxruntime", "onnxruntime_gpu"):
        (tmp_path / f"{name}-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert [check.name for check in run_checks("cpu") if check.status == "failed"] == ["ONNX Runtime"]


def test_a_disagreement_is_judged_by_the_precision():
    expected = np.ones((2, 8))
    assert [judge_fidelity(1.01 * expected, expected, kind, "")[0] for kind in ("fp32", "fp16")] == [
        "failed",
        "ok",
    ]
    assert judge_fidelity(np.nan * expected, expected, "int8", "")[0] == "failed"


@needs_a_card
def test_the_card_agrees_with_the_cpu():
    assert [check.status for check in run_checks("cuda") if check.name.startswith("GPU")] == ["ok", "ok"]
