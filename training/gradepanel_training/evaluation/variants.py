"""The rows of the report's tables, and the ratings that the limited-label rows learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from gradepanel_training.fitting.methods import AUTO, METHODS, PRIOR, method_named
from gradepanel_training.fitting.plans import CANDIDATES, require_suited, why_unsuited
from gradepanel_training.fitting.settings import PanelName, settings_for
from gradepanel_training.ratings.ratings import NOT_RATED, Ratings

ALL_METHODS = (*METHODS, AUTO)
SWEEP = {"support": (1, 4, 32), "samples": (1, 4, 32, 128), "latent_dims": (1, 2, 32, 64)}
"""Table IV of Linmans et al. 2024."""

Section = Literal["methods", "limited_labels", "panels", "sweep"]


@dataclass(frozen=True)
class Variant:
    section: Section
    name: str
    method: str
    changes: tuple[tuple[str, int], ...] = ()
    samples: int | None = None
    panel: str | None = None
    """This and `samples` choose among a trained model's opinions, so they need no training of their own."""


def plan_variants(
    methods: Sequence[str],
    ratings: Ratings,
    *,
    limited: bool,
    sweep: bool,
    paper: bool,
    settings: Mapping[str, object],
) -> list[Variant]:
    """Return the variants to train.

    `prior` joins every comparison, and `consensus` a panel, whose paper claims to beat it.

    Of all the methods, those that the ratings don't suit are left out. One that was named is refused.
    """
    if tuple(methods) == ALL_METHODS:
        methods = [name for name in methods if not why_unsuited(name, ratings)]
    asked = {PRIOR, *map(method_named, methods), *(["ldm"] if sweep else [])}
    has_panels = "panel" in asked and len(ratings.raters) > 1
    names = [name for name in ALL_METHODS if name in asked or (name == "consensus" and has_panels)]
    for name in names:
        require_suited(name, ratings)
    variants = [Variant("methods", name, name) for name in names]
    if limited:
        variants += [Variant("limited_labels", name, name) for name in names]
    if has_panels:
        variants += [Variant("panels", name, "panel", panel=name) for name in get_args(PanelName)]
    if sweep:
        usual = settings_for("ldm", ratings.task, paper=paper, changes=settings)
        for setting, values in SWEEP.items():
            for value in sorted({*values, getattr(usual, setting)}):
                variant = Variant("sweep", f"{setting}={value}", "ldm")
                if setting == "samples":
                    variant = replace(variant, samples=value)
                elif value != getattr(usual, setting):
                    variant = replace(variant, changes=((setting, value),))
                variants.append(variant)
    return variants


def group_by_shared_fits(variants: Sequence[Variant]) -> list[tuple[Variant, ...]]:
    """Divide the variants into groups that need no network of another group, the slowest first, so that
    workers finish together.
    """
    tried_by_auto = {AUTO, *(method for method, _ in CANDIDATES.values())}
    groups: dict[object, list[Variant]] = {}
    for variant in sorted(variants, key=lambda each: (each.method not in tried_by_auto, each.changes)):
        key = variant.section == "limited_labels", variant.method in tried_by_auto, variant.changes
        groups.setdefault(key, []).append(variant)
    return [tuple(group) for group in groups.values()]


def limit_labels(ratings: Ratings, kept: int, seed: int) -> Ratings:
    """Keep at most `kept` random ratings of each case.

    The consensus goes too, since it sums up the others.
    """
    chances = np.random.default_rng(seed).random(ratings.answers.shape) + (ratings.answers == NOT_RATED)
    places = chances.argsort(axis=1).argsort(axis=1)
    return replace(ratings, answers=np.where(places < kept, ratings.answers, NOT_RATED), consensus=None)
