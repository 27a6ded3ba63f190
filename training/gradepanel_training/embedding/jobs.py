"""Embedding slides and writing their bags. Run as a module, this is the process that `Worker` talks to."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from gradepanel.bags.bag import Bag
from gradepanel.bags.storage import write_bag
from gradepanel.embedding.device import usable_cores
from gradepanel.embedding.encoder import Encoder
from gradepanel.embedding.pipeline import embed_slide
from gradepanel.embedding.threads import map_in_order
from gradepanel.errors import GradepanelError
from gradepanel.reasons import NotGradable
from gradepanel.slides.patches import Patch, cut_patch
from gradepanel.slides.regions import RegionError
from gradepanel_training.embedding.summary import Miss
from gradepanel_training.embedding.worker import Job, Settings

Result = TypeVar("Result")


def run(jobs: Sequence[Job], settings: Settings, encoder: Encoder) -> list[Miss]:
    outcomes = (_patches if settings.recipe.unit == "patch" else _slides)(jobs, settings, encoder)
    for job, outcome in zip(jobs, outcomes, strict=True):
        if isinstance(outcome, Bag):
            write_bag(replace(outcome, source=job.source), job.bag)
    return [outcome for outcome in outcomes if isinstance(outcome, Miss)]


def _slides(jobs: Sequence[Job], settings: Settings, encoder: Encoder) -> list[Bag | Miss]:
    def embed(job: Job) -> Bag:
        return embed_slide(
            job.slide, settings.recipe, encoder, slide_mpp=settings.slide_mpp, region=job.region
        )

    return [_attempt(embed, job) for job in jobs]


def _patches(jobs: Sequence[Job], settings: Settings, encoder: Encoder) -> list[Bag | Miss]:
    """The bags that `embed_slide` makes, from one batch, since a lone patch fills one core or no card."""
    recipe = settings.recipe

    def cut(job: Job) -> Patch:
        return cut_patch(job.slide, recipe.encoder.tile_px, recipe.mpp, settings.slide_mpp)

    patches = list(map_in_order(partial(_attempt, cut), jobs, usable_cores()))
    pixels = [patch.pixels for patch in patches if isinstance(patch, Patch)]
    features = iter(encoder.embed(np.stack(pixels)) if pixels else ())
    return [
        Bag(next(features)[None], np.array([patch.corner]), recipe, patch.facts, patch.findings)
        if isinstance(patch, Patch)
        else patch
        for patch in patches
    ]


def _attempt(work: Callable[[Job], Result], job: Job) -> Result | Miss:
    try:
        return work(job)
    except NotGradable as refusal:
        return Miss(job.slide, refusal.reason.code, refusal.reason.message, failed=False)
    except RegionError as error:
        return Miss(job.slide, "bad_region", str(error), failed=True)
    except Exception as error:  # Whatever one file does to a decoder, the cohort goes on.
        return Miss(
            job.slide, "error", f"{type(error).__name__}: {' '.join(str(error).split())}", failed=True
        )


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this process.
    # Replies get a descriptor of their own, out of reach of libraries that print.
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    try:
        settings: Settings = pickle.load(sys.stdin.buffer)
        try:
            encoder = Encoder(settings.encoder, settings.device)
            replies.write(pickle.dumps(encoder.device))
            while True:
                replies.write(pickle.dumps(run(pickle.load(sys.stdin.buffer), settings, encoder)))
        except (GradepanelError, OSError) as error:  # A full disk, say, which every later slide would meet.
            replies.write(pickle.dumps(error))
    except (EOFError, BrokenPipeError):  # The parent has finished or died.
        return


if __name__ == "__main__":
    _serve()
