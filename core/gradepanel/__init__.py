"""Grade slides with a trained bundle. The names here are the public API; all else is internal."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from gradepanel.bags.bag import Bag, pool_bags
from gradepanel.bags.storage import read_bag
from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.errors import BundleError, GradepanelError
from gradepanel.grading import Grader
from gradepanel.reasons import NotGradable
from gradepanel.tasks.loading import load_task
from gradepanel.tasks.task import Task
from gradepanel.verdict import Verdict, ViewRequest

__all__ = [
    "Bag",
    "Bundle",
    "BundleError",
    "GradepanelError",
    "Grader",
    "NotGradable",
    "Task",
    "Verdict",
    "ViewRequest",
    "load_bundle",
    "load_task",
    "pool_bags",
    "read_bag",
]
