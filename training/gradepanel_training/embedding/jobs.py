"""The child of a `Worker`: it embeds slides and writes their bags, or samples their tiles."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from gradepanel.bags.bag import Bag
from gradepanel.bags.storage import write_bag
from gradepanel.children.parent import Parent
from gradepanel.embedding.device import usable_cores
from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.pipeline import embed_slide
from gradepanel.embedding.threads import map_in_order
from gradepanel.errors import DeviceError, GradepanelError
from gradepanel.reasons import NotGradable
from gradepanel.slides.opening import open_slide
from gradepanel.slides.patches import Patch, cut_patch
from gradepanel.slides.regions import RegionError
from gradepanel.slides.tiling import tile_slide
from gradepanel.values import Pixels
from gradepanel_training.embedding.summary import Miss
from gradepanel_training.embedding.worker import Job, Settings

Result = TypeVar("Result")


def main(parent: Parent) -> None:
    """Answer the first request, which holds the settings, with the device. The others are jobs or draws."""
    request = parent.receive()
    settings: Settings = pickle.loads(request.body)
    try:
        encoder = settings.encoder and Encoder(settings.encoder, settings.device)
        answer: object = encoder.device if encoder else "cpu"
        while True:
            parent.reply(request, pickle.dumps(answer))
            work = pickle.loads((request := parent.receive()).body)
            if encoder:
                answer = _write_bags(
                    work, settings, encoder, partial(parent.reply, request, is_progress=True)
                )
            else:
                answer = _result_or_miss(
                    partial(_sample_tiles, settings, work.region, work.tiles), work.slide
                )
    except (GradepanelError, OSError) as error:  # A full disk, say, which every later slide would meet.
        parent.reply(request, pickle.dumps(error))


def _write_bags(
    jobs: Sequence[Job], settings: Settings, encoder: Encoder, heartbeat: Callable[[], object]
) -> list[Miss]:
    outcomes = (_embed_patches if settings.recipe.unit == "patch" else _embed_slides)(
        jobs, settings, encoder, heartbeat
    )
    for job, outcome in zip(jobs, outcomes, strict=True):
        if isinstance(outcome, Bag):
            write_bag(replace(outcome, source=job.source), job.bag)
    return [outcome for outcome in outcomes if isinstance(outcome, Miss)]


def _sample_tiles(settings: Settings, region: Path | None, most: int, path: Path) -> Pixels:
    """Return tiles spread evenly over a slide's tissue, as its encoder would be given them."""
    recipe = settings.recipe
    if recipe.unit == "patch":
        return _cut_patch(settings, path).pixels[None]
    assert recipe.mpp is not None
    with open_slide(path) as slide:
        tiling = tile_slide(
            slide, recipe.encoder.tile_px, recipe.mpp, settings.slide_mpp, region, recipe.colour
        )
        total = len(tiling.cells)
        count = min(total, most)
        return np.stack([tiling.read((2 * step + 1) * total // (2 * count)).pixels for step in range(count)])


def _embed_slides(
    jobs: Sequence[Job], settings: Settings, encoder: Encoder, heartbeat: Callable[[], object]
) -> list[Bag | Miss]:
    def report(done: int, total: int) -> None:
        heartbeat()

    embed = partial(
        embed_slide, recipe=settings.recipe, encoder=encoder, slide_mpp=settings.slide_mpp, progress=report
    )
    return [_result_or_miss(partial(embed, region=job.region), job.slide) for job in jobs]


def _embed_patches(
    jobs: Sequence[Job], settings: Settings, encoder: Encoder, heartbeat: Callable[[], object]
) -> list[Bag | Miss]:
    """Make the bags that `embed_slide` would, in one batch, since a lone patch fills one core or no card."""
    recipe = settings.recipe
    cut = partial(_result_or_miss, partial(_cut_patch, settings))
    patches = list(map_in_order(cut, [job.slide for job in jobs], usable_cores()))
    heartbeat()
    pixels = [patch.pixels for patch in patches if isinstance(patch, Patch)]
    features = iter(encoder.embed(np.stack(pixels)) if pixels else ())
    return [
        Bag(next(features)[None], np.array([patch.corner]), recipe, patch.facts, patch.findings)
        if isinstance(patch, Patch)
        else patch
        for patch in patches
    ]


def _cut_patch(settings: Settings, image: Path) -> Patch:
    recipe = settings.recipe
    return cut_patch(image, recipe.encoder.tile_px, recipe.mpp, settings.slide_mpp, recipe.colour)


def _result_or_miss(work: Callable[[Path], Result], slide: Path) -> Result | Miss:
    try:
        return work(slide)
    except NotGradable as refusal:
        return Miss(slide, refusal.reason.code, refusal.reason.message, failed=False)
    except RegionError as error:
        return Miss(slide, "bad_region", str(error), failed=True)
    except DeviceError:  # No fault of this slide's.
        raise
    except Exception as error:  # Whatever one file does to a decoder, the cohort goes on.
        return Miss(slide, "error", f"{type(error).__name__}: {' '.join(str(error).split())}", failed=True)
