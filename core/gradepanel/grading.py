"""From a case's slides to its verdict."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter

from gradepanel.bags.bag import Bag, pool_bags
from gradepanel.bags.cache import BagSource, load_or_embed
from gradepanel.bundles.bundle import Bundle
from gradepanel.embedding.device import Device, resolve_device
from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.fidelity import TOLERANCES, relative_distance
from gradepanel.embedding.pipeline import embed_slide
from gradepanel.errors import BundleError
from gradepanel.reasons import NotGradable
from gradepanel.recipe import Recipe
from gradepanel.values import Floats, Pixels
from gradepanel.verdict import Verdict, ViewRequest

LEAST_TOLERANCE = 0.02
"""The tolerance is relative.

A GPU's reduced-precision arithmetic stays well inside it, and a wrong kernel does not.
"""


@dataclass(frozen=True, eq=False)
class CaseSlide:
    path: Path
    mpp: float | None = None
    region: Path | None = None
    kept_bag: Path | None = None
    """The file in which the slide's bag is looked for, and kept. With None, it is always embedded."""


@dataclass(frozen=True)
class GradedCase:
    verdict: Verdict
    bag_sources: tuple[BagSource, ...]
    stage_seconds: dict[str, float]


def grade_case(
    slides: Sequence[CaseSlide],
    bundle: Bundle,
    embed: Callable[[CaseSlide], Bag],
    view: ViewRequest | None = None,
) -> GradedCase:
    """Grade a case's slides together. One slide that can't be graded makes the case `not_gradable`.

    `embed` is called only for the slides that have no kept bag.
    """
    bundle.check_view(view or ViewRequest())
    seconds: dict[str, float] = {}
    found: list[tuple[Bag, BagSource]] = []
    try:
        for slide in slides:
            embed_it = _timed(seconds, "embed")(partial(embed, slide))
            found.append(
                load_or_embed(slide.kept_bag, embed_it) if slide.kept_bag else (embed_it(), "embedded")
            )
        with _timed(seconds, "verdict"):
            verdict = bundle.verdict(pool_bags([bag for bag, _ in found]), view)
    except NotGradable as refusal:
        verdict = bundle.not_gradable(refusal.reason)
    return GradedCase(verdict, tuple(source for _, source in found), seconds)


@contextmanager
def _timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    began = perf_counter()
    try:
        yield
    finally:
        seconds[stage] = seconds.get(stage, 0) + perf_counter() - began


class Grader:
    """Grades slides on one device. Bundles with one recipe share one encoder session."""

    def __init__(self, device: Device = "auto") -> None:
        self.device = resolve_device(device)
        self._encoders: dict[str, Encoder] = {}

    def grade(
        self,
        slide: str | Path,
        bundle: Bundle,
        *,
        slide_mpp: float | None = None,
        region: str | Path | None = None,
        view: ViewRequest | None = None,
    ) -> Verdict:
        """Return the verdict on a case.

        A slide that can't be graded gets a flagged `not_gradable` verdict, not an error.
        """

        def embed(each: CaseSlide) -> Bag:
            return self.embed(each.path, bundle, slide_mpp=each.mpp, region=each.region)

        only = CaseSlide(Path(slide), slide_mpp, None if region is None else Path(region))
        return grade_case([only], bundle, embed, view).verdict

    def embed(
        self,
        slide: str | Path,
        bundle: Bundle,
        *,
        slide_mpp: float | None = None,
        region: str | Path | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Bag:
        """Make the bag that `bundle` needs, or raise NotGradable. `progress` gets the tiles done, and all."""
        recipe = bundle.manifest.recipe
        if recipe is None or bundle.encoder_reference is None:
            raise BundleError(
                f"{bundle.name} holds no encoder, so it grades bags (.h5) but not slides. "
                "To grade slides, train it with --encoder to declare what made its bags."
            )
        encoder = self._load_encoder(bundle, recipe, *bundle.encoder_reference)
        region = None if region is None else Path(region)
        return embed_slide(
            Path(slide), recipe, encoder, slide_mpp=slide_mpp, region=region, progress=progress
        )

    def _load_encoder(self, bundle: Bundle, recipe: Recipe, tiles: Pixels, expected: Floats) -> Encoder:
        if recipe.key not in self._encoders:
            encoder = Encoder(bundle.encoder_folder, self.device)
            tolerance = max(LEAST_TOLERANCE, TOLERANCES[encoder.spec.precision])
            if not relative_distance(encoder.embed(tiles), expected) <= tolerance:
                raise BundleError(
                    f"The encoder of {bundle.name} gives other features on {encoder.device} than where it "
                    "was trained. Check ONNX Runtime, or use another device."
                )
            self._encoders[recipe.key] = encoder
        return self._encoders[recipe.key]
