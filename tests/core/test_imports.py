import subprocess
import sys


def test_the_viewers_child_loads_no_onnx_runtime():
    code = "import sys, gradepanel_service.imaging.viewer.child; sys.exit('onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
