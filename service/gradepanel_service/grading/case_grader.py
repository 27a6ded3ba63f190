"""From an order to a verdict, inside the grading child."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import perf_counter

from gradepanel.bags.bag import Bag, pool_bags
from gradepanel.bundles.bundle import Bundle
from gradepanel.embedding.device import Device
from gradepanel.errors import BundleError, DeviceError, EncoderError, GradepanelError
from gradepanel.grading import Grader
from gradepanel.reasons import NotGradable
from gradepanel_service.grading.bags import load_or_embed
from gradepanel_service.grading.messages import BagSource, Failure, Graded, Order, Progress
from gradepanel_service.infra.catalog import Catalog
from gradepanel_service.infra.file_store import StoredSlide

Report = Callable[[Progress], None]


class _BundleReplaced(Exception):
    """The bundle's files changed while it was in use."""


class _SlideGone(Exception):
    pass


class CaseGrader:
    def __init__(self, device: Device, models: Path) -> None:
        self._grader = Grader(device)
        self.device = self._grader.device
        self._catalog = Catalog(models)

    def grade(self, order: Order, report: Report = lambda _: None) -> Graded | Failure:
        while True:
            try:
                return self._grade(order, report)
            except _BundleReplaced:
                continue
            except _SlideGone:
                return Failure(code="slide_gone", message="The slide's file is gone. Submit it again.")
            except (BundleError, EncoderError) as error:
                return Failure(code="model_unavailable", message=str(error))
            except DeviceError as error:
                return Failure(code="device_unavailable", message=str(error))
            except GradepanelError as error:
                return Failure(code="invalid_input", message=str(error))

    def _grade(self, order: Order, report: Report) -> Graded:
        def progress(place: int, done: int, tiles: int) -> None:
            report(Progress(slide=place, slides=len(order.slides), tiles_done=done, tiles=tiles))

        seconds: dict[str, float] = {}
        sources: list[BagSource] = []
        with _timed(seconds, "load"):
            bundle = self._catalog.get(order.model)
        if (recipe := bundle.manifest.recipe) is None:
            raise BundleError(f"{order.model} was replaced by a bundle that can't take slides.")
        try:
            bags = []
            for place, slide in enumerate(order.slides, 1):
                embed = partial(self._embed, slide, bundle, seconds, partial(progress, place))
                bag, source = load_or_embed(slide.bag_path(recipe), embed)
                bags.append(bag)
                sources.append(source)
            with _timed(seconds, "verdict"):
                verdict = bundle.verdict(pool_bags(bags), order.view)
        except NotGradable as refusal:
            verdict = bundle.not_gradable(refusal.reason)
        task = bundle.manifest.served_task
        return Graded(
            verdict=verdict, task=task, device=self.device, bags=tuple(sources), stage_seconds=seconds
        )

    def _embed(
        self,
        slide: StoredSlide,
        bundle: Bundle,
        seconds: dict[str, float],
        progress: Callable[[int, int], None],
    ) -> Bag:
        if not all(path.is_file() for path in (slide.path, slide.region) if path):
            raise _SlideGone
        try:
            with _timed(seconds, "embed"):
                return self._grader.embed(
                    slide.path, bundle, slide_mpp=slide.mpp, region=slide.region, progress=progress
                )
        finally:
            # The encoder is read from the bundle's folder only when first needed. Had the folder been
            # replaced by then, another encoder's features would be kept, and shared, under this recipe.
            if not self._catalog.is_current(bundle):
                self._grader = Grader(self.device)
                raise _BundleReplaced


@contextmanager
def _timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    began = perf_counter()
    try:
        yield
    finally:
        seconds[stage] = seconds.get(stage, 0) + perf_counter() - began
