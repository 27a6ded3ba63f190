"""The check of an evaluation: what it would train and score, or why it can't. It needs no bag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gradepanel.bundles.bundle import Bundle
from gradepanel.cohorts.patients import TRAINED_ON
from gradepanel.values import Bools, Ints
from gradepanel_training.calibration.goal import Goal
from gradepanel_training.calibration.triage import require_enough_patients
from gradepanel_training.errors import TrainingError
from gradepanel_training.evaluation.bundle_scores import cases_to_score
from gradepanel_training.evaluation.design import Fold, cross_validation, table_splits
from gradepanel_training.evaluation.groups import groups_by
from gradepanel_training.evaluation.variants import ALL_METHODS, Variant, limit_labels, plan_variants
from gradepanel_training.exposure import Exposure
from gradepanel_training.fitting.plans import plan_fits
from gradepanel_training.fitting.warm_start import starting_shape
from gradepanel_training.ratings.ratings import Ratings


@dataclass(frozen=True, eq=False)
class Request:
    """What the user asks of an evaluation. The fields are keywords of `evaluate`."""

    methods: Sequence[str] = ALL_METHODS
    folds: int = 5
    repeats: int = 1
    model: Bundle | None = None
    start_from: Bundle | None = None
    by: Sequence[str] = ()
    limited_labels: int | None = None
    sweep: bool = False
    goal: Goal = field(default_factory=Goal)
    seed: int = 0
    paper: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Plan:
    request: Request
    seen: Bools
    """Whether the encoder or the starting weights have learnt from each case's patient."""
    variants: Sequence[Variant] = ()
    folds: Sequence[Fold] = ()
    """Both are empty for a finished model."""


def plan_evaluation(table: Ratings, rows: Ints, tuned_on: Exposure, request: Request) -> Plan:
    """Plan the evaluation, and raise whatever the table and the request would make a run fail with.

    `rows` are those with bags.
    """
    ratings, start = table.subset(rows), request.start_from
    for column in request.by:
        groups_by(table, column)
    seen = (tuned_on | Exposure.read(start.folder / TRAINED_ON) if start else tuned_on).covers(ratings)
    if request.model is not None:
        _refuse_training_options(request)
        cases_to_score(table, rows, tuned_on, request.model, request.seed)
        return Plan(request, seen)

    for option, value in (("--repeats", request.repeats), ("--limited-labels", request.limited_labels)):
        if value is not None and value < 1:
            raise TrainingError(f"{option} is {value}. Give 1 or more.")
    request.goal.promise(table.task)
    variants = plan_variants(
        request.methods,
        ratings,
        limited=request.limited_labels is not None,
        sweep=request.sweep,
        paper=request.paper,
        settings=request.settings,
    )
    folds = (
        cross_validation(ratings, seen, request.folds, request.repeats, request.seed)
        if ratings.splits is None
        else table_splits(table, rows, seen, request.repeats, request.seed)
    )
    scored = np.concatenate([test for fold in folds for _, test in fold.rounds])
    if not ratings.counts[scored, : len(table.task.classes)].any():
        raise TrainingError("No case that would be scored has a grade, so there is nothing to compare.")
    shape = starting_shape(start, table.task) if start else {}
    limited = taught_table(table, request).subset(rows)
    for fold in folds:
        train, few = ratings.subset(fold.train), limited.subset(fold.train)
        for calibration, _ in fold.rounds:
            require_enough_patients(train, ~seen[fold.train], ratings.subset(calibration))
        for variant in variants:
            taught = few if variant.section == "limited_labels" else train
            changes = {**request.settings, **dict(variant.changes)}
            plan_fits(variant.method, taught, paper=request.paper, changes=changes, shape=shape)
    return Plan(request, seen, variants, folds)


def taught_table(table: Ratings, request: Request) -> Ratings:
    """Return the ratings that the limited-label rows learn from."""
    kept = request.limited_labels
    return table if kept is None else limit_labels(table, kept, request.seed)


def _refuse_training_options(request: Request) -> None:
    usual = Request()
    changed = {
        "--method": tuple(request.methods) != usual.methods,
        "--folds": request.folds != usual.folds,
        "--repeats": request.repeats != usual.repeats,
        "--limited-labels": request.limited_labels is not None,
        "--sweep": request.sweep,
        "--start-from": request.start_from is not None,
        "--paper": request.paper,
        "--set": bool(request.settings),
        "the flag's options": request.goal != usual.goal,
    }
    if unused := ", ".join(option for option, given in changed.items() if given):
        raise TrainingError(f"--model scores a bundle as it is, and trains nothing. Leave out {unused}.")
