"""A cohort's folder: its ratings table, and what may be replaced in it."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from gradepanel.cohorts.table import RATINGS
from gradepanel.errors import GradepanelError
from gradepanel.tasks.task import Task
from gradepanel_training.simulation.cases import CASE_NAME, Case
from gradepanel_training.simulation.raters import NOT_RATED, Rater, consensus_grade, draw_grades

SUFFIX_BY_FOLDER = {"slides": ".tiff", "images": ".png", "features": ".h5"}
_COLUMNS = ("case", "patient", "scanner", "consensus")


class SimulationError(GradepanelError):
    """A cohort can't be simulated as asked, or where asked."""


def write_ratings(path: Path, task: Task, cases: Sequence[Case], raters: Sequence[Rater]) -> None:
    answers = {NOT_RATED: "", **dict(enumerate(task.classes + task.abstentions))}
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow([*_COLUMNS, *(rater.name for rater in raters)])
        for case, grades in zip(cases, draw_grades(task, cases, raters), strict=True):
            row = [consensus_grade(task, case, grades), *grades]
            table.writerow([case.name, case.patient, case.scanner.name, *(answers[grade] for grade in row)])


def refuse_other_files(out: Path) -> None:
    """Refuse any folder but one that is new, empty or an earlier simulation.

    Its hidden files are never touched.
    """
    if not out.exists():
        return
    if not out.is_dir():
        raise SimulationError(f"{out} is a file. Give a new or empty folder.")
    for entry in sorted(out.iterdir()):
        if not entry.name.startswith(".") and not _is_simulated(entry):
            raise SimulationError(
                f"{out} holds {entry.name}, which is not just an earlier simulation. "
                "Give a new or empty folder."
            )


def _is_simulated(entry: Path) -> bool:
    if entry.is_symlink():
        return False
    if entry.is_dir():
        return entry.name in SUFFIX_BY_FOLDER and all(
            file.is_file() and re.fullmatch(CASE_NAME + re.escape(SUFFIX_BY_FOLDER[entry.name]), file.name)
            for file in entry.iterdir()
        )
    if entry.name != RATINGS:
        return False
    with entry.open(encoding="utf-8", errors="replace") as lines:
        header = re.fullmatch(",".join(_COLUMNS) + r"(,rater_\d+)+\n", next(lines, ""))
        return bool(header) and all(re.match(f"{CASE_NAME},", line) for line in lines)
