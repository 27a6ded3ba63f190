"""From ratings and bags to a bundle."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.bundles.manifest import HEAD, PATTERNS, Manifest
from gradepanel.bundles.predictor import Predictor
from gradepanel.bundles.writer import copy_map
from gradepanel.cohorts.patients import CALIBRATED_ON, TRAINED_ON
from gradepanel.embedding.device import Device
from gradepanel.maps.network import write_map_network
from gradepanel.recipe import ForeignRecipe
from gradepanel.tasks.patterns import map_task
from gradepanel_training.bundles.assembly import bundle_draft, class_frequencies, finish_bundle
from gradepanel_training.bundles.encoder_copy import add_encoder
from gradepanel_training.bundles.head_export import export_head
from gradepanel_training.bundles.latent_export import export_latent_spaces
from gradepanel_training.bundles.record import SplitCounts, TrainingRecord
from gradepanel_training.bundles.veto import warn_of_certain_veto
from gradepanel_training.calibration.familiar_tiles import FamiliarTiles
from gradepanel_training.calibration.goal import Goal
from gradepanel_training.calibration.predictions import Predictions
from gradepanel_training.calibration.triage import fit_triage, require_enough_patients
from gradepanel_training.cohorts.cohort import Cohort, load_cohort
from gradepanel_training.errors import TrainingError
from gradepanel_training.exposure import Exposure
from gradepanel_training.fitting.fitter import Fitter
from gradepanel_training.fitting.methods import AUTO, method_named
from gradepanel_training.fitting.plans import require_suited
from gradepanel_training.fitting.warm_start import save_weights, warm_start
from gradepanel_training.maps.outline_map import OutlineMap
from gradepanel_training.maps.outlined_slides import Outlines, match_outlines, slides_of
from gradepanel_training.maps.own_validation import validate_on_lengths
from gradepanel_training.networks.torch_device import torch_device
from gradepanel_training.progress import Progress, Report, no_progress
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.ratings.splits import assign_splits, how_to_fill, report_set_aside


def train(
    ratings: Ratings,
    features: str | Path,
    out: str | Path,
    *,
    join: Sequence[str | Path] = (),
    method: str = AUTO,
    goal: Goal = Goal(),  # noqa: B008 (frozen)
    seed: int = 0,
    paper: bool = False,
    settings: Mapping[str, object] = {},
    start_from: Bundle | None = None,
    outlines: Outlines | None = None,
    encoder: str | None = None,
    skip_missing: bool = False,
    device: Device = "auto",
    report: Report = print,
    progress: Progress = no_progress,
) -> Bundle:
    """Train on the train split, set thresholds on the calibration split, and score the test split.

    `join` adds the cohorts in these folders, such as an export. `settings` changes fields of `Settings`,
    after `paper` has chosen the papers' own. `encoder` declares what made bags that came without theirs.
    With `outlines`, a map of patterns is trained on the same split and attached.
    `progress` is told the fold models done and their total.
    """
    method, out = method_named(method), Path(out)
    goal.promise(ratings.task)  # Refuses a goal that the task can't count before, not after, training.
    cohort = load_cohort(ratings, features, join=join, skip_missing=skip_missing, report=report)
    ratings, task = cohort.table, cohort.table.task
    require_suited(method, ratings)
    outlined = match_outlines(cohort, outlines, report) if outlines else None

    with bundle_draft(out) as draft:
        recipe = add_encoder(draft, cohort, encoder, report)
        seen = Exposure.of_encoder(draft, cohort.recipe)
        if start_from is not None:
            seen |= Exposure.read(start_from.folder / TRAINED_ON)
        learn, calibration, test = _splits(cohort, seen, seed, report)

        start = None if start_from is None else warm_start(start_from, cohort)
        fitter = Fitter(learn, seed, paper, settings, start, torch_device(device))
        attached = None
        if outlined:
            report("Training the map on the outlines.")
            slides = slides_of(outlined, learn)
            fitted = OutlineMap.fit(out.name, slides, map_task(task), cohort, seed, fitter.device)
            attached = fitted.tested(slides_of(outlined, calibration, test))
            copy_map(attached, draft / PATTERNS, attached.recipe)
        total, done = fitter.fold_count(method), count(1)
        fitter.on_fold = lambda: progress(next(done), total)
        report(f"Training {method} on {fitter.device}.")
        model = fitter.fit(method)
        head = export_head(model, draft / HEAD)
        save_weights(model.ensemble, draft)
        if model.map is not None:
            write_map_network(model.map.network, draft)

        tiles = FamiliarTiles.fit(learn, seed)
        network = model.map.network if model.map else None
        predictor = Predictor(task, head, network, tiles.familiarity, attached)
        worst = model.worst_tiles(learn, tiles.out_of_fold, out_of_fold=True)
        out_of_fold = Predictions.of(learn, model.deciding(model.out_of_fold), worst)
        calibrated, tested = (Predictions.served(part, predictor) for part in (calibration, test))
        triage = fit_triage(out_of_fold, ~seen.covers(learn.ratings), calibrated, goal, seed)
        export_latent_spaces(model, learn, triage.calibration, draft)
        (seen | Exposure.of(learn.ratings)).write(draft / TRAINED_ON)
        Exposure.of(calibration.ratings).write(draft / CALIBRATED_ON)
        frequencies = class_frequencies(learn.ratings)
        raters = ratings.raters if ratings.named_raters else ()
        record = TrainingRecord(
            seed=seed,
            device=fitter.device,
            settings=model.settings,
            epochs=model.epochs,
            splits=SplitCounts.of_splits(learn.ratings, calibration.ratings, test.ratings),
            ratings_by_rater={
                name: int((learn.ratings.answers[:, at] >= 0).sum()) for at, name in enumerate(raters)
            },
            frequencies=tuple(frequencies.tolist()),
            chosen=model.chosen,
            candidates=model.candidates,
            virtual_raters=tuple(model.virtual_raters),
            started_from=None if start_from is None else f"{start_from.name} {start_from.manifest.version}",
        )
        manifest = Manifest(
            created=datetime.now(UTC),
            method=method,
            task=task,
            demonstration=cohort.simulated or (start_from is not None and start_from.manifest.demonstration),
            recipe=recipe,
            foreign_recipe=cohort.recipe if isinstance(cohort.recipe, ForeignRecipe) else None,
            raters=raters,
            head=model.spec,
            calibration=triage.calibration,
            policy=triage.policy,
            map_validation=validate_on_lengths(network, calibration, test),
            training=record.model_dump(mode="json"),
        )
        finish_bundle(draft, manifest, predictor, triage, calibrated, tested, frequencies)
    return load_bundle(out)


def _splits(cohort: Cohort, seen: Exposure, seed: int, report: Report) -> tuple[Cohort, Cohort, Cohort]:
    """Divide the cases into splits.

    Patients whom the encoder or starting weights have `seen` may train, but not calibrate or test.
    """
    learn, *held_out = cohort.split(assign_splits(cohort.table, seed))
    report_set_aside(len(cohort) - len(learn) - sum(map(len, held_out)), report)
    calibration, test = (part.subset(~seen.covers(part.ratings)) for part in held_out)
    if spoilt := sum(map(len, held_out)) - len(calibration) - len(test):
        report(
            f"Left out: {spoilt:,} calibration and test cases whose patients the encoder or starting model "
            "learnt from. The same split column, or the same table and --seed, keeps them apart."
        )
    for name, part in (("train", learn), ("calibration", calibration)):
        if not len(part):
            raise TrainingError(f"The {name} split has no case. {how_to_fill(cohort.table, name)}")
    require_enough_patients(learn.ratings, ~seen.covers(learn.ratings), calibration.ratings)
    report(f"Splits: {len(learn):,} train, {len(calibration):,} calibration and {len(test):,} test cases.")
    warn_of_certain_veto((test if len(test) else calibration).ratings, report)
    return learn, calibration, test
