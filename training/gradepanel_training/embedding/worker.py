"""Embedding in a child process, so that a slide which crashes or hangs a decoder costs only its own bag."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gradepanel.embedding.device import Device
from gradepanel.errors import EncoderError
from gradepanel.recipe import Recipe
from gradepanel.values import Pixels
from gradepanel_training.embedding.child import CRASHED, TIMEOUT_S, Child, Crashed, Hung
from gradepanel_training.embedding.summary import Miss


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
    def __init__(self, settings: Settings, timeout_s: float = TIMEOUT_S) -> None:
        self._settings, self._timeout_s = settings, timeout_s
        self.device: str = self._start()

    def run(self, jobs: Sequence[Job]) -> list[Miss]:
        """Write the jobs' bags, and return the slides that got none."""
        try:
            misses: list[Miss] = self._child.ask(jobs, self._timeout_s)
            return misses
        except (Crashed, Hung) as fault:
            miss = self._restart(fault, jobs[0].slide)
        return [miss for job in jobs for miss in self.run([job])] if len(jobs) > 1 else [miss]

    def draw(self, draw: Draw) -> Pixels | Miss:
        try:
            tiles: Pixels | Miss = self._child.ask(draw, self._timeout_s)
            return tiles
        except (Crashed, Hung) as fault:
            return self._restart(fault, draw.slide)

    def close(self) -> None:
        self._child.close()

    def _restart(self, fault: Exception, slide: Path) -> Miss:
        self.close()
        self._start()
        if isinstance(fault, Hung):
            message = f"It made no progress for {self._timeout_s:g} s. If the file is sound, raise --timeout."
            return Miss(slide, "timed_out", message, failed=True)
        return Miss(slide, "crashed", CRASHED, failed=True)

    def _start(self) -> str:
        self._child = Child("gradepanel_training.embedding.jobs")
        try:
            return str(self._child.ask(self._settings))
        except BaseException as error:
            self.close()
            if isinstance(error, Crashed):
                raise EncoderError("Loading the encoder ended its process. Check the free memory.") from None
            raise
