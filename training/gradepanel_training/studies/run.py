"""Running a study's steps in order, each from where it last got to."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from gradepanel.embedding.device import Device
from gradepanel_training.evaluation.run import evaluate
from gradepanel_training.maps.outlined_slides import Outlines
from gradepanel_training.progress import Progress, Report, no_progress
from gradepanel_training.studies.check import check_study
from gradepanel_training.studies.embedding_step import run_embedding
from gradepanel_training.studies.inputs import open_inputs
from gradepanel_training.studies.study import Study
from gradepanel_training.studies.study_file import STUDY, is_replaceable, read_study, write_study


def run_study(
    path: str | Path,
    *,
    device: Device = "auto",
    workers: int | None = None,
    report: Report = print,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Check and run the study in a TOML file, and return the content of its metrics.json."""
    path = Path(path)
    return run_steps(read_study(path), path, device, workers, report, lambda _: nullcontext(progress))


def run_steps(
    study: Study,
    source: Path | None,
    device: Device,
    workers: int | None,
    report: Report,
    progress_of: Callable[[str], AbstractContextManager[Progress]],
) -> dict[str, Any]:
    """Run a checked study's steps.

    `source` is the study's own file, if it has one. `progress_of` is given each long step's name.
    """
    ratings, request = open_inputs(study, report)
    if study.finetune or study.embed:  # Otherwise `evaluate` comes first, and checks itself.
        if tuning := check_study(study, ratings, request, device, lambda _: None).tuning:
            tuning.run(device, report)
        for step in study.embed:
            with progress_of("Embedding") as progress:
                run_embedding(step, ratings.task, device, report, progress)
    drawn = study.outlines
    with progress_of("Training runs") as progress:
        metrics = evaluate(
            ratings,
            study.feature_folders,
            study.out,
            join=study.join,
            outlines=Outlines(drawn.folder, drawn.labels, drawn.unmarked) if drawn else None,
            map_features=drawn.map_features if drawn else None,
            skip_missing=study.evaluate.skip_missing,
            device=device,
            workers=workers,
            report=report,
            progress=progress,
            **vars(request),
        )
    record = study.out / STUDY
    if source is None or source.resolve() != record.resolve():
        if is_replaceable(record):
            write_study(study, record)
        else:
            report(f"{record} is your own file, so it is left as it is and does not describe this report.")
    return metrics
