"""ONNX Runtime prints why CUDA did not load, and raises nothing. This collects what it prints."""

import io
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

_STDERR = 2
# Colour codes, the log's time stamp, and paths in ONNX Runtime's own source.
_CLUTTER = re.compile(r"\x1b\[[\d;]*m|\d{4}-\S+ \S+ \[\w:onnxruntime:[^]]*\]|/onnxruntime_src/\S+")


@contextmanager
def captured_output() -> Iterator[io.StringIO]:
    """Capture Python's stdout, and on leaving also the process's stderr, to which C++ writes directly."""
    with tempfile.TemporaryFile() as file, redirect_stdout(io.StringIO()) as text:
        saved = os.dup(_STDERR)
        os.dup2(file.fileno(), _STDERR)
        try:
            yield text
        finally:
            os.dup2(saved, _STDERR)
            os.close(saved)
            file.seek(0)
            text.write(file.read().decode(errors="replace"))


def one_line(output: str, limit: int = 900) -> str:
    return " ".join(_CLUTTER.sub("", output).split())[:limit].rstrip(". ")
