"""Embedding slides and writing their bags. Run as a module, this is the process that `Worker` talks to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from gradepanel.bags.bag import Bag
from gradepanel.bags.storage import write_bag
from gradepanel.embedding.device import Device, usable_cores
from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.pipeline import embed_slide
from gradepanel.embedding.threads import map_in_order
from gradepanel.errors import DeviceError
from gradepanel.reasons import NotGradable
from gradepanel.slides.opening import open_slide
from gradepanel.slides.patches import Patch, cut_patch
from gradepanel.slides.regions import RegionError
from gradepanel.slides.tiling import tile_slide
from gradepanel.values import Pixels
from gradepanel_training.embedding.child import serve
from gradepanel_training.embedding.summary import Miss
from gradepanel_training.embedding.worker import Job, Settings
from gradepanel_training.reporting import Progress

Result = TypeVar("Result")


def run(jobs: Sequence[Job], settings: Settings, encoder: Encoder, beat: Progress) -> list[Miss]:
    outcomes = (_patches if settings.recipe.unit == "patch" else _slides)(jobs, settings, encoder, beat)
    for job, outcome in zip(jobs, outcomes, strict=True):
        if isinstance(outcome, Bag):
            write_bag(replace(outcome, source=job.source), job.bag)
    return [outcome for outcome in outcomes if isinstance(outcome, Miss)]


def draw(settings: Settings, region: Path | None, most: int, path: Path) -> Pixels:
    """Tiles spread evenly over a slide's tissue, as its encoder would be given them."""
    recipe = settings.recipe
    if recipe.unit == "patch":
        return _cut(settings, path).pixels[None]
    assert recipe.mpp is not None
    with open_slide(path) as slide:
        tiling = tile_slide(
            slide, recipe.encoder.tile_px, recipe.mpp, settings.slide_mpp, region, recipe.colour
        )
        total = len(tiling.cells)
        count = min(total, most)
        return np.stack([tiling.read((2 * step + 1) * total // (2 * count)).pixels for step in range(count)])


def _slides(jobs: Sequence[Job], settings: Settings, encoder: Encoder, beat: Progress) -> list[Bag | Miss]:
    embed = partial(
        embed_slide, recipe=settings.recipe, encoder=encoder, slide_mpp=settings.slide_mpp, progress=beat
    )
    return [_attempt(partial(embed, region=job.region), job.slide) for job in jobs]


def _patches(jobs: Sequence[Job], settings: Settings, encoder: Encoder, beat: Progress) -> list[Bag | Miss]:
    """The bags that `embed_slide` makes, from one batch, since a lone patch fills one core or no card."""
    recipe = settings.recipe
    cut = partial(_attempt, partial(_cut, settings))
    patches = list(map_in_order(cut, [job.slide for job in jobs], usable_cores()))
    beat(0, len(jobs))
    pixels = [patch.pixels for patch in patches if isinstance(patch, Patch)]
    features = iter(encoder.embed(np.stack(pixels)) if pixels else ())
    return [
        Bag(next(features)[None], np.array([patch.corner]), recipe, patch.facts, patch.findings)
        if isinstance(patch, Patch)
        else patch
        for patch in patches
    ]


def _cut(settings: Settings, image: Path) -> Patch:
    recipe = settings.recipe
    return cut_patch(image, recipe.encoder.tile_px, recipe.mpp, settings.slide_mpp, recipe.colour)


def _attempt(work: Callable[[Path], Result], slide: Path) -> Result | Miss:
    try:
        return work(slide)
    except NotGradable as refusal:
        return Miss(slide, refusal.reason.code, refusal.reason.message, failed=False)
    except RegionError as error:
        return Miss(slide, "bad_region", str(error), failed=True)
    except (DeviceError, BrokenPipeError):  # No fault of this slide's.
        raise
    except Exception as error:  # Whatever one file does to a decoder, the cohort goes on.
        return Miss(slide, "error", f"{type(error).__name__}: {' '.join(str(error).split())}", failed=True)


def _start(settings: Settings) -> tuple[Device, Callable[[Any, Progress], object]]:
    if not settings.encoder:
        return "cpu", lambda asked, _: _attempt(
            partial(draw, settings, asked.region, asked.tiles), asked.slide
        )
    encoder = Encoder(settings.encoder, settings.device)
    return encoder.device, lambda jobs, beat: run(jobs, settings, encoder, beat)


if __name__ == "__main__":
    serve(_start)
