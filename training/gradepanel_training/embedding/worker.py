"""Embedding in a child process, so that a slide which crashes or hangs a decoder costs only its own bag."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

from gradepanel.children.child import Child, ChildLost
from gradepanel.embedding.device import Device
from gradepanel.errors import EncoderError
from gradepanel.recipe import Recipe
from gradepanel.values import Pixels
from gradepanel_training.embedding.summary import Miss

TIMEOUT_S = 900.0


@dataclass(frozen=True)
class Settings:
    encoder: Path | None
    """None for a worker that only draws tiles."""
    recipe: Recipe
    device: Device
    slide_mpp: float | None


@dataclass(frozen=True)
class Job:
    slide: Path
    region: Path | None
    source: str
    bag: Path


@dataclass(frozen=True)
class Draw:
    slide: Path
    region: Path | None
    tiles: int


class Worker:
    """A child process that embeds slides, and is replaced when one of them crashes or hangs it."""

    def __init__(self, settings: Settings, timeout_s: float = TIMEOUT_S) -> None:
        self._settings, self._timeout_s = settings, timeout_s
        self.device: str = self._start()

    def run(self, jobs: Sequence[Job]) -> list[Miss]:
        """Write the jobs' bags, and return the slides that got none."""
        try:
            misses: list[Miss] = self._ask(jobs, self._timeout_s)
            return misses
        except ChildLost as lost:
            miss = self._restart(lost, jobs[0].slide)
        return [miss for job in jobs for miss in self.run([job])] if len(jobs) > 1 else [miss]

    def draw(self, draw: Draw) -> Pixels | Miss:
        try:
            tiles: Pixels | Miss = self._ask(draw, self._timeout_s)
            return tiles
        except ChildLost as lost:
            return self._restart(lost, draw.slide)

    def close(self) -> None:
        self._child.close()

    def _ask(self, request: object, silence_s: float = inf) -> Any:
        # The child runs as the same user and writes what is trained on, so it is trusted with pickles.
        answer = pickle.loads(self._child.ask(pickle.dumps(request), silence_s=silence_s))
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _restart(self, lost: ChildLost, slide: Path) -> Miss:
        self.close()
        self._start()
        if lost.code == "timed_out":
            return Miss(slide, lost.code, f"It {lost}. If the file is sound, raise --timeout.", failed=True)
        message = "The process that was embedding it died. The file may be damaged, or memory ran out."
        return Miss(slide, lost.code, message, failed=True)

    def _start(self) -> str:
        self._child = Child.start("gradepanel_training.embedding.jobs")
        try:
            return str(self._ask(self._settings))
        except BaseException as error:
            self.close()
            if isinstance(error, ChildLost):
                raise EncoderError("Loading the encoder ended its process. Check the free memory.") from None
            raise
