"""Checking a whole study before its first long step.

No rule is stated here. Each step's own check is given what the steps before it will have made.
"""

import operator
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

from gradepanel.bundles.manifest import ENCODER
from gradepanel.cohorts.table import FEATURES, RATINGS
from gradepanel.embedding.device import Device
from gradepanel.values import Ints
from gradepanel_training.embedding.folder import bag_path
from gradepanel_training.errors import TrainingError
from gradepanel_training.evaluation.feature_folders import folder_labels
from gradepanel_training.evaluation.plan import Plan, Request, plan_evaluation
from gradepanel_training.evaluation.run import load_cohorts, require_room_for_reports
from gradepanel_training.networks.torch_device import torch_device
from gradepanel_training.progress import Report
from gradepanel_training.ratings.files import describe_missing, match_files
from gradepanel_training.ratings.phrases import count_of
from gradepanel_training.ratings.ratings import Ratings
from gradepanel_training.ratings.table import read_ratings
from gradepanel_training.ratings.table_join import join_tables
from gradepanel_training.studies.embedding_step import check_embedding, require_encoder_of
from gradepanel_training.studies.study import Study
from gradepanel_training.studies.tuning_step import PlannedTuning, plan_tuning


@dataclass(frozen=True, eq=False)
class CheckedStudy:
    tuning: PlannedTuning | None
    evaluation: Plan

    def __str__(self) -> str:
        methods = [variant.name for variant in self.evaluation.variants if variant.section == "methods"]
        steps = ["tune the encoder"] if self.tuning and not self.tuning.is_done else []
        steps.append(f"compare {', '.join(methods)}" if methods else "score the model")
        cases = count_of(len(self.evaluation.seen), "case")
        return f"The study passes its check. It would {' and '.join(steps)}, with {cases}."


def check_study(
    study: Study, ratings: Ratings, request: Request, device: Device, report: Report
) -> CheckedStudy:
    """Raise what would stop the study later. Nothing is written."""
    folders, bundle = study.feature_folders, request.model or request.start_from
    require_room_for_reports(study.out, folder_labels(folders))
    _require_apart(study)
    torch_device(device)
    tuning = plan_tuning(study.finetune, ratings, study.seed) if study.finetune else None

    encoders = {tuning.step.out.resolve(): tuning.tuned_on} if tuning else {}
    unmade = {tuning.step.out.resolve()} if tuning and not tuning.is_done else set()
    slides: dict[Path, list[Path]] = {}
    for step in study.embed:
        source, made = Path(step.encoder).resolve(), (step.out / ENCODER).resolve()
        found, tuned_on = check_embedding(step, ratings.task, device, encoder_exists=source not in unmade)
        if bundle and step.out.resolve() in map(Path.resolve, folders):
            require_encoder_of(bundle, step, ratings.task, device, encoder_exists=source not in unmade)
        slides.setdefault(step.out.resolve(), []).extend(found)
        encoders[made] = encoders.get(source, tuned_on)
        unmade |= set() if made.exists() else {made}

    table, rows, exposures = ratings, [], []
    for folder in (each for each in folders if each.resolve() in slides):
        table, embedded = _cases_once_embedded(study, ratings, folder, slides[folder.resolve()])
        rows.append(embedded)
        exposures.append(encoders[(folder / ENCODER).resolve()])
    if ready := [each for each in folders if each.resolve() not in slides]:
        cohorts, tuned_on = load_cohorts(ratings, ready, study.join, study.evaluate.skip_missing, report)
        if bundle:
            for cohort in cohorts:
                bundle.check_recipe(cohort.recipe)
        table, rows, exposures = cohorts[0].table, [*rows, cohorts[0].rows], [*exposures, tuned_on]
    plan = plan_evaluation(table, reduce(np.intersect1d, rows), reduce(operator.or_, exposures), request)
    return CheckedStudy(tuning, plan)


def _require_apart(study: Study) -> None:
    """Refuse other work in the tuned encoder's folder, which tuning replaces whole."""
    if tuning := study.finetune:
        others = [study.out, Path(tuning.encoder), *(step.out for step in study.embed)]
        if any(other.resolve().is_relative_to(tuning.out.resolve()) for other in others):
            raise TrainingError(
                f"Tuning replaces {tuning.out}, which the study also uses. Give it its own out."
            )


def _cases_once_embedded(
    study: Study, ratings: Ratings, folder: Path, slides: Sequence[Path]
) -> tuple[Ratings, Ints]:
    """Return the table, and its rows that will have bags, by matching it with empty stand-ins for them."""
    with tempfile.TemporaryDirectory() as scratch:
        for bag in (*folder.glob("*.h5"), *(bag_path(folder, slide) for slide in slides)):
            Path(scratch, bag.name).touch()
        files = match_files(ratings, Path(scratch), {".h5"})
    if (missing := describe_missing(ratings, files)) and not (any(files) and study.evaluate.skip_missing):
        raise TrainingError(
            f"{missing} No slide of theirs is embedded into {folder}. Add it to the inputs"
            f"{', or go on without them with skip_missing = true' if any(files) else ''}."
        )
    others = [read_ratings(other / RATINGS, ratings.task) for other in study.join]
    for other, table in zip(study.join, others, strict=True):
        files += match_files(table, other / FEATURES, {".h5"})
    whole = join_tables([ratings, *others], ["first", *map(str, study.join)]) if others else ratings
    return whole, np.flatnonzero([bool(paths) for paths in files])
