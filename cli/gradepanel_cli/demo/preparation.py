"""The demo's slides and models. Whatever an earlier run finished is kept."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.bundles.manifest import BUNDLE_FORMAT
from gradepanel.errors import BundleError, GradepanelError
from gradepanel.recipe import stain_for
from gradepanel.tasks.task_files import load_task
from gradepanel_cli.demo.cohorts import fresh_cases, training_cases
from gradepanel_cli.progress import progress_bar, stderr
from gradepanel_training.simulation.cases import Case
from gradepanel_training.simulation.cohort import write_cohort

TASK = load_task("isup")
ENCODER = "timm/resnet18.a1_in1k"
METHODS = ("ldm", "cldm", "panel")
SETTINGS = {"fold_models": 3}
TRAINING_CASES = 140
FRESH_CASES = 20


def prepare_models(workshop: Path, models: Path) -> list[Bundle]:
    _discard_work_of_other_formats(workshop)
    folders = {method: models / f"demo-{method}" for method in METHODS}
    if missing := {method: folder for method, folder in folders.items() if not _is_ready(folder)}:
        _train(workshop, missing)
    return [load_bundle(folder) for folder in folders.values()]


def prepare_fresh_cohort(workshop: Path) -> Path:
    """Simulate slides of other patients than the models know."""
    return _cohort(workshop / "fresh", fresh_cases(TASK, FRESH_CASES))


def _discard_work_of_other_formats(workshop: Path) -> None:
    """Delete what a demo of other formats left behind. The demo's site is kept, with its reviews."""
    if not (mark := workshop / f"format-{BUNDLE_FORMAT}-outlined").exists():
        for name in ("cohort", "encoder", "features", "fresh"):
            shutil.rmtree(workshop / name, ignore_errors=True)
        workshop.mkdir(parents=True, exist_ok=True)
        mark.touch()


def _is_ready(folder: Path) -> bool:
    try:
        manifest = (bundle := load_bundle(folder)).manifest
    except BundleError:
        return False
    if not manifest.demonstration:
        raise GradepanelError(f"{folder} is no demonstration, so the demo won't replace it. Rename it.")
    return manifest.format == BUNDLE_FORMAT and bundle.attached_map is not None


def _cohort(folder: Path, cases: Sequence[Case], *, outlines: bool = False) -> Path:
    if not (folder / "ratings.csv").exists():
        stderr.print(f"Simulating {len(cases)} prostate biopsies, and 20 pathologists who grade them.")
        with progress_bar("Slides", logged=len(cases) >= TRAINING_CASES) as progress:
            write_cohort(folder, TASK, cases, outlines=outlines, progress=progress)
    return folder


def _train(workshop: Path, folders: dict[str, Path]) -> None:
    """Train the demo's missing models.

    Exporting a network keeps only one core busy, so it runs beside other work, in a process of its own.
    """
    # Imported here, so that a second run does not wait for them.
    from joblib import Parallel, delayed

    from gradepanel_training import embed

    encoder, features = workshop / "encoder", workshop / "features"
    processes = Parallel(max(len(folders), 2), return_as="generator_unordered", batch_size=1)
    exporting = processes([] if encoder.exists() else [delayed(_export)(ENCODER, encoder.absolute())])
    cohort = _cohort(workshop / "cohort", training_cases(TASK, TRAINING_CASES), outlines=True)
    stderr.print(f"Embedding them with {ENCODER}.")
    list(exporting)
    with progress_bar("Slides") as progress:
        embed(
            [cohort / "slides"],
            TASK,
            str(encoder),
            features,
            report=lambda _: None,
            progress=progress,
        )
    stderr.print(f"Training {', '.join(folder.name for folder in folders.values())}.")
    table = (cohort / "ratings.csv").absolute()
    jobs = [
        delayed(_fit)(table, features.absolute(), method, out.absolute()) for method, out in folders.items()
    ]
    with progress_bar("Models", logged=False) as progress:
        for done, _ in enumerate(processes(jobs), 1):
            progress(done, len(jobs))


def _export(encoder: str, out: Path) -> None:
    from gradepanel_training.encoders.export import export_encoder

    export_encoder(encoder, out, TASK.tile_px, stain_for(TASK))


def _fit(table: Path, features: Path, method: str, out: Path) -> None:
    from gradepanel_training import Outlines, read_ratings, train

    ratings, outlines = read_ratings(table, TASK), Outlines(table.parent / "outlines")
    train(ratings, features, out, method=method, settings=SETTINGS, outlines=outlines, report=lambda _: None)
