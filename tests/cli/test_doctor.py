import json
import subprocess
import sys

from tests.support.bundles import write_tiny_bundle
from typer.testing import CliRunner

from gradepanel_cli.main import app


def doctor_without(packages, *arguments):
    script = f"import sys; sys.modules.update(dict.fromkeys({packages}))\n"
    script += "from gradepanel_cli.main import main; main()"
    return subprocess.run(
        [sys.executable, "-c", script, "doctor", *arguments], capture_output=True, text=True
    )


def test_the_plain_install_passes(tmp_path):
    write_tiny_bundle(tmp_path)
    finished = doctor_without(["torch", "onnx", "onnx_ir", "pandas"], tmp_path, "--json", "--device", "cpu")
    checks = {check["name"]: check for check in map(json.loads, finished.stdout.splitlines())}
    assert finished.returncode == 0
    assert [checks[name]["status"] for name in ("Slide readers", "CPU", "Train extra")] == [
        "ok",
        "ok",
        "note",
    ]
    assert "Not compared" in checks["GPU against CPU, fp16"]["detail"]
    assert "0.000% from its stored features" in checks[str(tmp_path)]["detail"]


def test_a_missing_library_is_named_without_a_traceback():
    finished = doctor_without(["onnxruntime"])
    assert finished.returncode == 1
    assert "onnxruntime" in finished.stderr
    assert "Traceback" not in finished.stderr


def test_a_missing_card_fails():
    result = CliRunner().invoke(app, ["doctor", "--device", "cuda:999"])
    assert result.exit_code == 1
    assert "failed  Device: CUDA can't be used" in result.stdout
