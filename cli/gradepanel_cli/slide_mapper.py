"""Mapping the slides of one `map` command. `main` is the child process in which many are mapped."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gradepanel.bags.bag import Bag
from gradepanel.bags.storage import read_bag
from gradepanel.bundles.bundle import Bundle, load_map
from gradepanel.bundles.map_model import MapModel
from gradepanel.children.parent import Parent
from gradepanel.children.pickle_protocol import Progress, serve_pickled
from gradepanel.embedding.device import Device
from gradepanel.errors import GradepanelError
from gradepanel.evidence.folder import write_map
from gradepanel.extent.extent import Extent
from gradepanel.extent.foci import Focus, find_foci
from gradepanel.extent.measurement import measure
from gradepanel.grading import Grader, map_bag
from gradepanel.maps.pattern_map import PatternMap
from gradepanel.reasons import Reason
from gradepanel.values import Value
from gradepanel.verdict import ModelIdentity
from gradepanel_cli.case_grader import BAG_SUFFIX
from gradepanel_cli.slide_arguments import Slide
from gradepanel_cli.slide_child import NoResult, attempt


class Mapped(Value):
    outcome: Literal["mapped", "not_gradable"]
    model: ModelIdentity
    extent: Extent | None = None
    foci: tuple[Focus, ...] = ()
    reasons: tuple[Reason, ...]
    """The slide's quality findings, or why it was refused."""


Outcome = tuple[Mapped, str | None]


@dataclass(frozen=True)
class Settings:
    device: Device
    slide_mpp: float | None
    out: Path | None


class SlideMapper:
    def __init__(self, model: Bundle | MapModel, settings: Settings) -> None:
        self._model, self._settings, self._grader = model, settings, Grader(settings.device)

    def map(self, case: Sequence[Slide], progress: Progress) -> Outcome:
        (slide,), model = case, self._model

        def mapped() -> tuple[Bag, PatternMap, Extent]:
            if slide.path.suffix.lower() == BAG_SUFFIX:
                bag = read_bag(slide.path)
            else:
                bag = self._grader.embed(
                    slide.path, model, slide_mpp=self._settings.slide_mpp, progress=progress
                )
            return bag, (patterns := map_bag(bag, model)), measure(patterns, model.task)

        if isinstance(result := attempt(case, mapped), NoResult):
            return self.failure(result.reason), result.error
        bag, patterns, extent = result
        foci = tuple(find_foci(patterns))
        line = Mapped(outcome="mapped", model=model.identity, extent=extent, foci=foci, reasons=bag.findings)
        if self._settings.out:
            try:
                write_map(slide.path, patterns, extent, model.identity, self._settings.out / slide.name)
            except GradepanelError as error:
                return line, str(error)
        return line, None

    def failure(self, reason: Reason) -> Mapped:
        return Mapped(outcome="not_gradable", model=self._model.identity, reasons=(reason,))


def caveats(model: Bundle | MapModel) -> Iterator[str]:
    """Yield what a user must know before reading the model's measurements."""
    if model.manifest.demonstration:
        yield "This model is a demonstration, trained on simulated data."
    if model.map_validation:
        yield from model.map_validation.shortfalls
    elif isinstance(model, MapModel):
        yield "Only the tissue is measured, since the map was tested on no held-out case."
    else:
        yield (
            "Only the tissue is measured, since this map was learnt from slides' grades alone and is "
            "untested. Train with --outlines or a tumour_mm column, or use `gradepanel attach`."
        )


def _start(first: tuple[Path, Settings]) -> tuple[str, Callable[[Sequence[Slide], Progress], Outcome]]:
    model = load_map(first[0])
    return model.manifest.version, SlideMapper(model, first[1]).map


def main(parent: Parent) -> None:
    serve_pickled(parent, _start)
