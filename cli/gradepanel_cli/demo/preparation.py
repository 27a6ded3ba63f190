"""The demo's slides and models. Whatever an earlier run finished is kept."""

from pathlib import Path

from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.errors import BundleError, GradepanelError
from gradepanel.tasks.loading import load_task
from gradepanel_cli.progress import progress_bar, stderr
from gradepanel_training.simulation.cohort import simulate

TASK = load_task("isup")
ENCODER = "timm/resnet18.a1_in1k"
METHODS = ("ldm", "cldm", "panel")
TRAINING_CASES = 180
FRESH_CASES = 10


def prepare_models(workshop: Path, models: Path) -> list[Bundle]:
    folders = {method: models / f"demo-{method}" for method in METHODS}
    if missing := {method: folder for method, folder in folders.items() if not _is_ready(folder)}:
        _train(workshop, missing)
    return [load_bundle(folder) for folder in folders.values()]


def prepare_fresh_cohort(workshop: Path) -> Path:
    """Slides of other patients than the models know."""
    return _cohort(workshop / "fresh", FRESH_CASES, seed=1)


def _is_ready(folder: Path) -> bool:
    try:
        demonstration = load_bundle(folder).manifest.demonstration
    except BundleError:
        return False
    if not demonstration:
        raise GradepanelError(f"{folder} is no demonstration, so the demo won't replace it. Rename it.")
    return True


def _cohort(folder: Path, cases: int, seed: int) -> Path:
    if not (folder / "ratings.csv").exists():
        stderr.print(f"Simulating {cases} prostate biopsies, and 20 pathologists who grade them.")
        with progress_bar("Slides", logged=cases > FRESH_CASES) as progress:
            simulate(folder, TASK, cases=cases, seed=seed, progress=progress)
    return folder


def _train(workshop: Path, folders: dict[str, Path]) -> None:
    # Imported here, so that a second run does not wait for torch.
    from gradepanel_training.embedding import embed
    from gradepanel_training.ratings.table import read_ratings
    from gradepanel_training.training import train

    cohort, features = _cohort(workshop / "cohort", TRAINING_CASES, seed=0), workshop / "features"
    stderr.print(f"Embedding them with {ENCODER}.")
    with progress_bar("Slides") as progress:
        embed(
            [cohort / "slides"],
            TASK,
            ENCODER,
            features,
            progress=lambda so_far: progress(so_far.done, so_far.total),
        )
    ratings = read_ratings(cohort / "ratings.csv", TASK)
    for method, folder in folders.items():
        stderr.print(f"Training {folder.name}.")
        with progress_bar("Fold models", logged=False) as progress:
            train(ratings, features, folder, method=method, report=lambda _: None, progress=progress)
