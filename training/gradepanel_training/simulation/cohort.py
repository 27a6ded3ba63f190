"""Write a simulated cohort: a ratings table, and a slide, an image or a bag for each case."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from gradepanel.bags.bag import Bag
from gradepanel.bags.storage import write_bag
from gradepanel.cohorts.table import RATINGS
from gradepanel.embedding.threads import map_in_order
from gradepanel.files import renamed_into_place
from gradepanel.tasks.task import Task
from gradepanel_training.progress import Progress, no_progress
from gradepanel_training.simulation.anatomy import DrawnCore, anatomy_of
from gradepanel_training.simulation.bags import DEFAULT_TILES, bag_anatomy, draw_bag
from gradepanel_training.simulation.cases import Case, at_real_size, draw_cases
from gradepanel_training.simulation.cores import draw_real_size
from gradepanel_training.simulation.files import write_bands, write_patch, write_slide
from gradepanel_training.simulation.folder import (
    OUTLINE_FOLDERS,
    SUFFIX_BY_FOLDER,
    SimulationError,
    drafts_of,
    drawing_threads,
    refuse_other_files,
    reporting_write_errors,
    write_ratings,
)
from gradepanel_training.simulation.outlines import require_slides, write_case_outlines
from gradepanel_training.simulation.pictures import draw_patch, draw_slide
from gradepanel_training.simulation.raters import draw_raters

MAX_CASES = 200_000
MAX_RATERS = 500
MAX_FEATURES = 16_384
MAX_MEAN_BAG_VALUES = 2**28


def simulate(
    out: str | Path,
    task: Task,
    *,
    cases: int = 100,
    seed: int = 0,
    raters: int = 20,
    bags: bool = False,
    tiles: int | None = None,
    feature_count: int = 64,
    real_size: bool = False,
    outlines: bool | None = None,
    progress: Progress = no_progress,
) -> None:
    """Write `ratings.csv` and `slides/` (`images/` for a patch task), or with `bags`, `features/`.

    `real_size` gives each case several cores of 10 to 20 mm, and not one of 2 mm. `tiles` (the mean a bag)
    and `feature_count` shape bags. `progress` gets the cases done and their total.
    `outlines` adds `outlines/` and `epithelium/`, with a folder for each rater. By default slides get them.
    An earlier simulation in `out` is replaced once this one is whole; any other content is refused.
    """
    _check_range("cases", cases, 1, MAX_CASES)
    _check_range("seed", seed, 0, 2**31 - 1)
    _check_range("raters", raters, 1, MAX_RATERS)
    _check_range("feature-count", feature_count, 1, MAX_FEATURES)
    _check_range("tiles", DEFAULT_TILES if tiles is None else tiles, 1, MAX_MEAN_BAG_VALUES // feature_count)
    if not bags and (tiles is not None or feature_count != 64):
        raise SimulationError("--tiles and --feature-count shape bags. Add --bags, or leave them out.")
    if real_size and (task.unit == "patch" or tiles is not None):
        raise SimulationError("--real-size draws whole cores, so it takes a slide task, and no --tiles.")
    cohort = [at_real_size(case) if real_size else case for case in draw_cases(task, cases, seed)]
    draw = partial(draw_bag, task, tiles=tiles, features=feature_count) if bags else None
    if outlines is None:
        outlines = task.unit == "slide" and not bags
    write_cohort(Path(out), task, cohort, raters=raters, bag_of=draw, outlines=outlines, progress=progress)


def write_cohort(
    out: Path,
    task: Task,
    cohort: Sequence[Case],
    *,
    raters: int = 20,
    bag_of: Callable[[Case], Bag] | None = None,
    outlines: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write these cases' ratings, and their pictures or else the bags that `bag_of` draws.

    `outlines` adds each rater's outlines of the lesion and of the epithelium.
    """
    if outlines:
        require_slides(task)
    folder = "features" if bag_of else "images" if task.unit == "patch" else "slides"
    folders, panel = [folder, *(OUTLINE_FOLDERS if outlines else ())], draw_raters(task, raters)

    def write(case: Case, drafts: Sequence[Path]) -> None:
        path = drafts[0] / f"{case.name}{SUFFIX_BY_FOLDER[folder]}"
        drawn: list[DrawnCore] = []
        if bag_of:
            write_bag(bag := bag_of(case), path)
        elif task.unit == "patch":
            write_patch(draw_patch(task, case), path)
        elif case.cores:
            write_bands(*draw_real_size(task, case, drawn), case.scanner.mpp, path)
        else:
            write_slide(draw_slide(task, case, drawn), case.scanner.mpp, path)
        if outlines:
            cores = [bag_anatomy(task, case, len(bag.features))] if bag_of else list(map(anatomy_of, drawn))
            write_case_outlines(drafts[1], drafts[2], task, case, panel, cores)

    with reporting_write_errors(out):
        refuse_other_files(out)
        with renamed_into_place(out / RATINGS) as table, drafts_of(out, folders) as drafts:
            write_ratings(table, task, cohort, panel)
            # h5py holds one lock for all files, so more threads would only queue for it.
            threads = 1 if bag_of else drawing_threads()
            with closing(map_in_order(lambda case: write(case, drafts), cohort, threads)) as written:
                for done, _ in enumerate(written, start=1):
                    progress(done, len(cohort))
            refuse_other_files(out)
        for stale in {*SUFFIX_BY_FOLDER, *OUTLINE_FOLDERS}.difference(folders):
            if (out / stale).exists():
                shutil.rmtree(out / stale)


def _check_range(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise SimulationError(f"--{name} is {value:,}. Give a number from {least} to {most:,}.")
