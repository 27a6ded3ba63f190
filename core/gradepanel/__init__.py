"""Grade slides with a trained bundle. The names here are the public API; all else is internal.

Each is imported when it is first used, so that a process that only decodes slides loads no ONNX Runtime.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gradepanel.bags.bag import Bag, pool_bags
    from gradepanel.bags.storage import read_bag, write_bag
    from gradepanel.bundles.bundle import Bundle, load_bundle, load_map
    from gradepanel.errors import GradepanelError
    from gradepanel.grading import Grader
    from gradepanel.reasons import NotGradable
    from gradepanel.tasks.task import Task
    from gradepanel.tasks.task_files import load_task
    from gradepanel.verdict import Verdict, ViewRequest

# ONNX Runtime reports its use to Microsoft unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Bag",
    "Bundle",
    "GradepanelError",
    "Grader",
    "NotGradable",
    "Task",
    "Verdict",
    "ViewRequest",
    "load_bundle",
    "load_map",
    "load_task",
    "pool_bags",
    "read_bag",
    "write_bag",
]

_MODULES = {
    "Bag": "bags.bag",
    "Bundle": "bundles.bundle",
    "GradepanelError": "errors",
    "Grader": "grading",
    "NotGradable": "reasons",
    "Task": "tasks.task",
    "Verdict": "verdict",
    "ViewRequest": "verdict",
    "load_bundle": "bundles.bundle",
    "load_map": "bundles.bundle",
    "load_task": "tasks.task_files",
    "pool_bags": "bags.bag",
    "read_bag": "bags.storage",
    "write_bag": "bags.storage",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
