import os
import subprocess
import sys

from tests.support.encoders import write_tiny_encoder


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    """With telemetry on, it writes a device id and a queue of events under the home folder."""
    write_tiny_encoder(tmp_path / "encoder")
    (graph,) = (tmp_path / "encoder").glob("*.onnx")
    (home := tmp_path / "home").mkdir()
    code = "import sys, gradepanel, onnxruntime; onnxruntime.InferenceSession(sys.argv[1])"
    environment = {"HOME": str(home), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    subprocess.run([sys.executable, "-c", code, graph], env=environment, check=True)
    assert list(home.iterdir()) == []
