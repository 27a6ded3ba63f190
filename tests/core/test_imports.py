import subprocess
import sys


def test_the_viewers_child_loads_no_onnx_runtime():
    code = "import sys, gradepanel_service.imaging.viewer.child; sys.exit('onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_grading_loads_no_scipy():
    code = (
        "import sys; from gradepanel import *; "
        "import gradepanel_cli.main, gradepanel_cli.case_grader, gradepanel_service.grading.child; "
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
