"""Several folders of bags of the same cases, side by side, as when an encoder is to be chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from gradepanel.cohorts.patients import first_linked
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.errors import TrainingError
from gradepanel_training.evaluation.held_out_predictions import Fit, Row
from gradepanel_training.evaluation.results import Results
from gradepanel_training.evaluation.variants import Variant
from gradepanel_training.fitting.methods import PRIOR
from gradepanel_training.progress import Report
from gradepanel_training.ratings.phrases import count_of

BY_FEATURES = "by-features"
"""Beside the report of several folders, this holds a whole report for each."""


def folder_labels(folders: Sequence[Path]) -> list[str]:
    """Return the folders' names, with as many of their parents' as it takes to tell them apart."""
    if not folders:
        raise TrainingError("No folder of bags was given. Give --features.")
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise TrainingError("--features names one folder twice. Give each once.")
    paths = [absolute_path(folder).parts[1:] for folder in folders]
    for depth in range(1, max(map(len, paths)) + 1):
        labels = ["-".join(parts[-depth:]) for parts in paths]
        if len({label.casefold() for label in labels}) == len(labels):
            return labels
    raise TrainingError("Two --features folders have names that can't be told apart. Rename one.")


def absolute_path(path: Path) -> Path:
    """Return the absolute path. A link at its end keeps the name that the user gave it."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def on_the_same_cases(cohorts: Sequence[Cohort], report: Report) -> list[Cohort]:
    """Keep the cases that have a bag in every folder. Patients whom any folder shows to be one are one."""
    rows, table = reduce(np.intersect1d, (cohort.rows for cohort in cohorts)), cohorts[0].table
    if not len(rows):
        raise TrainingError("No case has a bag in every --features folder. Embed the same slides into each.")
    if lacking := len(reduce(np.union1d, (cohort.rows for cohort in cohorts))) - len(rows):
        report(f"Left out of every folder's figures: {count_of(lacking, 'case')} with a bag in only some.")
    if any(cohort.table.patients != table.patients for cohort in cohorts):
        numbers = np.column_stack([cohort.table.patient_numbers for cohort in cohorts]).tolist()
        firsts = first_linked(list(enumerate(own)) for own in numbers)
        patients = tuple(table.patients[first] for first in firsts)
        table = replace(table, patients=patients, stated_patients=table.stated_patients or table.patients)
    return [replace(cohort, table=table, rows=rows) for cohort in cohorts]


def row_name(method: str, label: str) -> str:
    return f"{method} ({label})"


def side_by_side(results: Mapping[str, Results]) -> Results:
    """Return `prior`, and every other method's row for each folder. The rest is in a folder's own report."""
    first = next(iter(results.values()))
    rows = {Variant("methods", PRIOR, PRIOR): first.section("methods")[PRIOR]}
    for label, own in results.items():
        for variant, row in own.rows.items():
            if variant.section == "methods" and variant.name != PRIOR:
                fits = [Fit(fit.policies) for fit in row.fits]
                rows[replace(variant, name=row_name(variant.name, label))] = Row(row.repeats, fits)
    changes = {"simulated": any(own.design.simulated for own in results.values()), "limited_labels": None}
    return Results(first.design.model_copy(update=changes), first.cohort, rows)
