"""From ratings and bags to a report."""

import operator
import shutil
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from gradepanel.bundles.bundle import Bundle
from gradepanel.embedding.device import Device
from gradepanel.files import renamed_into_place
from gradepanel_training.bundles.map_sentences import map_sentences
from gradepanel_training.calibration.goal import Goal
from gradepanel_training.cohorts.cohort import Cohort, load_cohort
from gradepanel_training.errors import TrainingError
from gradepanel_training.evaluation.bundle_scores import cases_to_score, score_bundle
from gradepanel_training.evaluation.case_table import write_predictions
from gradepanel_training.evaluation.experiment import run_experiment
from gradepanel_training.evaluation.failed_runs import with_failed_runs
from gradepanel_training.evaluation.feature_folders import (
    BY_FEATURES,
    folder_labels,
    on_the_same_cases,
    side_by_side,
)
from gradepanel_training.evaluation.folder_comparison import with_folder_comparison
from gradepanel_training.evaluation.map_scores import cross_validate_map, score_bundle_map
from gradepanel_training.evaluation.metrics import Metrics, compute_metrics
from gradepanel_training.evaluation.plan import Request, plan_evaluation
from gradepanel_training.evaluation.report import write_report
from gradepanel_training.evaluation.results import Results
from gradepanel_training.evaluation.trial_files import TRIALS
from gradepanel_training.evaluation.variants import ALL_METHODS
from gradepanel_training.exposure import Exposure
from gradepanel_training.maps.outlined_slides import Outlines
from gradepanel_training.networks.torch_device import torch_device
from gradepanel_training.outputs import require_writable
from gradepanel_training.progress import Progress, Report, no_progress
from gradepanel_training.ratings.ratings import Ratings

METRICS, PREDICTIONS, REPORT = "metrics.json", "predictions.csv", "report.html"


def evaluate(
    ratings: Ratings,
    features: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    join: Sequence[str | Path] = (),
    methods: Sequence[str] = ALL_METHODS,
    folds: int = 5,
    repeats: int = 1,
    model: Bundle | None = None,
    start_from: Bundle | None = None,
    by: Sequence[str] = (),
    limited_labels: int | None = None,
    sweep: bool = False,
    goal: Goal = Goal(),  # noqa: B008 (frozen)
    seed: int = 0,
    paper: bool = False,
    settings: Mapping[str, object] = {},
    outlines: Outlines | None = None,
    map_features: str | Path | None = None,
    skip_missing: bool = False,
    device: Device = "auto",
    workers: int | None = None,
    report: Report = print,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Write metrics.json, predictions.csv and report.html into `out`, and return the first's content.

    The `methods` are cross-validated by patient, or follow the table's split column if it has one. With
    `model`, nothing is trained. Several folders of `features` are compared on the same patients and folds.
    `workers` is the number of processes, which changes no result. An interrupted run resumes.
    With `outlines` the map is scored too, on the first folder, or with its own encoder on `map_features`.
    """
    request = Request(
        methods, folds, repeats, model, start_from, by, limited_labels, sweep, goal, seed, paper, settings
    )
    folders = [Path(each) for each in ([features] if isinstance(features, str | Path) else features)]
    out, labels = Path(out), folder_labels(folders)
    require_room_for_reports(out, labels)
    cohorts, tuned_on = load_cohorts(ratings, folders, join, skip_missing, report)
    plan = plan_evaluation(cohorts[0].table, cohorts[0].rows, tuned_on, request)
    if map_features and not (outlines and model and model.attached_map):
        raise TrainingError("--map-features is for scoring an attached map. Give --model and --outlines too.")

    first, scores = cohorts[0], None
    if outlines and model:
        scored, _ = cases_to_score(first.table, first.rows, tuned_on, model, seed)
        scores = score_bundle_map(model, first.subset(scored), outlines, map_features, report)
    elif outlines:
        scores = cross_validate_map(first, outlines, plan.folds, torch_device(device), report)
    for sentence in map_sentences(scores, first.table.task) if scores else ():
        report(sentence)
    if model is not None:
        results = [score_bundle(cohort, tuned_on, model, seed, report) for cohort in cohorts]
    else:
        results = run_experiment(
            cohorts,
            plan,
            out / TRIALS,
            device=torch_device(device),
            workers=workers,
            report=report,
            progress=progress,
        )
    if len(results) == 1:
        together, metrics = results[0], compute_metrics(results[0], by)
    else:
        by_folder = dict(zip(labels, results, strict=True))
        for label, own in by_folder.items():
            _write(own, compute_metrics(own, by), out / BY_FEATURES / label)
        together = side_by_side(by_folder)
        metrics = with_folder_comparison(compute_metrics(together, by), by_folder)
    metrics = _write(together, metrics.model_copy(update={"map": scores}), out)
    shutil.rmtree(out / TRIALS, ignore_errors=True)
    return metrics.model_dump(mode="json")


def require_room_for_reports(out: Path, labels: Sequence[str]) -> None:
    for folder in (out, *(out / BY_FEATURES / label for label in labels if len(labels) > 1)):
        require_writable(folder, (METRICS, PREDICTIONS, REPORT))
    require_writable(out / TRIALS)


def load_cohorts(
    ratings: Ratings, folders: Sequence[Path], join: Sequence[str | Path], skip_missing: bool, report: Report
) -> tuple[list[Cohort], Exposure]:
    """Return the same cases with each folder's bags, and whom any of their encoders was tuned on."""
    cohorts = [
        load_cohort(ratings, each, join=join, skip_missing=skip_missing, report=report) for each in folders
    ]
    tuned_on = reduce(operator.or_, (Exposure.of_encoder(each.folder, each.recipe) for each in cohorts))
    return on_the_same_cases(cohorts, report), tuned_on


def _write(results: Results, metrics: Metrics, out: Path) -> Metrics:
    metrics = with_failed_runs(metrics)
    with (
        renamed_into_place(out / METRICS) as numbers,
        renamed_into_place(out / PREDICTIONS) as table,
        renamed_into_place(out / REPORT) as page,
    ):
        numbers.write_text(metrics.model_dump_json(indent=1), encoding="utf-8")
        write_predictions(results, table)
        write_report(results, metrics, page)
    return metrics
