"""A finished trial as a file, from which an interrupted evaluation resumes.

It holds arrays and JSON, and no pickle. Cases go by their place in the table, so no patient is named.
"""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from pydantic import TypeAdapter

from gradepanel.files import renamed_into_place
from gradepanel.triage.policy import Policy
from gradepanel.values import Value
from gradepanel_training.evaluation.held_out_predictions import Fit, HeldOut
from gradepanel_training.evaluation.latent_map import LatentMap
from gradepanel_training.evaluation.trial import Outcome, Trial
from gradepanel_training.fitting.panels import VirtualRater
from gradepanel_training.scoring.scored_cases import ScoredCases

TRIALS = ".trials"
"""The trials stay under this name in the report's folder, until the report is written."""


class _FitRecord(Value):
    """All of a `Fit` but its arrays."""

    policies: tuple[Policy, ...]
    chosen: str | None
    virtual_raters: list[VirtualRater]
    panels: dict[str, tuple[str, ...]]


_RECORDS = TypeAdapter(list[_FitRecord])


def write_outcomes(outcomes: Sequence[Outcome], path: Path) -> None:
    records = [
        _FitRecord(**{name: getattr(each.fit, name) for name in _FitRecord.model_fields}) for each in outcomes
    ]
    arrays: dict[str, Any] = {"fits": np.frombuffer(_RECORDS.dump_json(records), np.uint8)}
    for number, outcome in enumerate(outcomes):
        if outcome.fit.latent_map is not None:
            arrays |= _arrays_of(outcome.fit.latent_map, f"{number}/map")
        for place, part in enumerate(outcome.parts):
            arrays |= _arrays_of(part, f"{number}/{place}") | _arrays_of(
                part.scored, f"{number}/{place}/scored"
            )
    with renamed_into_place(path) as draft:
        np.savez(draft, allow_pickle=False, **arrays)


def read_outcomes(trial: Trial, path: Path) -> list[Outcome] | None:
    """Read a trial's outcomes, or return None if the file is missing or damaged, and the
    trial must be run.
    """
    groups: dict[str, dict[str, Any]] = {}
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            for key in arrays:
                group, _, name = key.rpartition("/")
                groups.setdefault(group, {})[name] = arrays[key]
        records = _RECORDS.validate_json(groups[""]["fits"].tobytes())
    except (OSError, EOFError, BadZipFile, KeyError, ValueError):
        return None

    def part(group: str) -> HeldOut:
        ratings = trial.cohort.ratings.subset(groups[group]["cases"])
        return HeldOut(scored=ScoredCases(ratings, **groups[f"{group}/scored"]), **groups[group])

    outcomes = []
    for number, (variant, record) in enumerate(zip(trial.variants, records, strict=True)):
        latent_map = LatentMap(**found) if (found := groups.get(f"{number}/map")) else None
        parts = [part(f"{number}/{place}") for place in range(len(trial.fold.rounds))]
        outcomes.append(
            Outcome(variant, trial.fold.repeat, parts, Fit(**dict(record), latent_map=latent_map))
        )
    return outcomes


def _arrays_of(holder: HeldOut | ScoredCases | LatentMap, group: str) -> dict[str, Any]:
    values = {each.name: getattr(holder, each.name) for each in fields(holder)}
    return {f"{group}/{name}": value for name, value in values.items() if isinstance(value, np.ndarray)}
