"""Embedding in a child process, so that a slide which crashes or hangs a decoder costs only its own bag."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gradepanel.children.child import Child, ChildLost
from gradepanel.children.pickle_protocol import CRASHED, TIMEOUT_S, ask_pickled
from gradepanel.embedding.device import Device
from gradepanel.errors import EncoderError
from gradepanel.recipe import Recipe
from gradepanel.values import Pixels
from gradepanel_training.embedding.summary import Miss


@dataclass(frozen=True)
class Settings:
    encoder: Path | None
    """The encoder, or None for a worker that only draws tiles."""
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
class SampleRequest:
    slide: Path
    region: Path | None
    tiles: int


class EmbeddingWorker:
    """A child process that embeds slides, and is replaced when one of them crashes or hangs it."""

    def __init__(self, settings: Settings, timeout_s: float = TIMEOUT_S) -> None:
        self._settings, self._timeout_s = settings, timeout_s
        self.device: str = self._start()

    def run(self, jobs: Sequence[Job]) -> list[Miss]:
        """Write the jobs' bags, and return the slides that got none."""
        try:
            misses: list[Miss] = ask_pickled(self._child, jobs, self._timeout_s)
            return misses
        except ChildLost as lost:
            miss = self._restart(lost, jobs[0].slide)
        return [miss for job in jobs for miss in self.run([job])] if len(jobs) > 1 else [miss]

    def draw(self, draw: SampleRequest) -> Pixels | Miss:
        try:
            tiles: Pixels | Miss = ask_pickled(self._child, draw, self._timeout_s)
            return tiles
        except ChildLost as lost:
            return self._restart(lost, draw.slide)

    def close(self) -> None:
        self._child.close()

    def _restart(self, lost: ChildLost, slide: Path) -> Miss:
        self.close()
        self._start()
        if lost.code == "timed_out":
            return Miss(slide, lost.code, f"It {lost}. If the file is sound, raise --timeout.", failed=True)
        return Miss(slide, lost.code, CRASHED, failed=True)

    def _start(self) -> str:
        self._child = Child.start("gradepanel_training.embedding.jobs")
        try:
            return str(ask_pickled(self._child, self._settings))
        except BaseException as error:
            self.close()
            if isinstance(error, ChildLost):
                raise EncoderError("Loading the encoder ended its process. Check the free memory.") from None
            raise
