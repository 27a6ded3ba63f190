"""A child process that embeds, so that a slide which crashes a decoder costs only its own bag.

It is not from `multiprocessing`, which would run a user's script a second time, or fork its CUDA state.
"""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gradepanel.embedding.device import Device
from gradepanel.errors import EncoderError
from gradepanel.recipe import Recipe
from gradepanel_training.embedding.summary import Miss


@dataclass(frozen=True)
class Settings:
    encoder: Path
    recipe: Recipe
    device: Device
    slide_mpp: float | None


@dataclass(frozen=True)
class Job:
    slide: Path
    region: Path | None
    source: str
    bag: Path


class _Crashed(Exception):
    pass


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.device: str = self._start()

    def run(self, jobs: Sequence[Job]) -> list[Miss]:
        """Write the jobs' bags, and return the slides that got none."""
        try:
            misses: list[Miss] = self._ask(jobs)
            return misses
        except _Crashed:
            self.close()
            self._start()
        if len(jobs) > 1:
            return [miss for job in jobs for miss in self.run([job])]
        message = "The process that was embedding it died. The file may be damaged, or memory ran out."
        return [Miss(jobs[0].slide, "crashed", message, failed=True)]

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()

    def _start(self) -> str:
        command = [sys.executable, "-P", "-m", "gradepanel_training.embedding.jobs"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            return str(self._ask(self._settings))
        except BaseException as error:
            self.close()
            if isinstance(error, _Crashed):
                raise EncoderError("Loading the encoder ended its process. Check the free memory.") from None
            raise

    def _ask(self, request: object) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            reply = pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise _Crashed from None
        if isinstance(reply, Exception):
            raise reply
        return reply
