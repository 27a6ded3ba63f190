"""A finished evaluation, before any figure is computed from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field, JsonValue

from gradepanel.scoring.votes import NO_GRADE
from gradepanel.triage.assessment import ErrorKind
from gradepanel.values import Floats, Ints, Value
from gradepanel_training.agreement import staple_grade
from gradepanel_training.evaluation.held_out_predictions import HeldOut, Row
from gradepanel_training.evaluation.variants import Section, Variant
from gradepanel_training.fitting.methods import PRIOR
from gradepanel_training.ratings.ratings import Ratings


class Design(Value):
    """How the figures came about."""

    kind: Literal["cross_validation", "split", "model"]
    simulated: bool
    seed: int
    folds: int | None = None
    repeats: int = 1
    model: str | None = None
    """The bundle's name and version."""
    lacks_map: bool = False
    """Whether the bundle has a map that could not read these bags, so that its flags are not counted."""
    started_from: str | None = None
    left_out: int
    """Cases that would have been scored or calibrated on, had the encoder or bundle not seen the patient."""
    outside_audit_sample: int = 0
    """Cases that were neither scored nor calibrated on, because they lie outside the audit sample."""
    calibration_patients: int
    """The fewest that any thresholds were set on."""
    errors: ErrorKind
    boundary: str | None
    coverage: float
    limited_labels: int | None = None
    paper: bool = False
    settings: dict[str, JsonValue] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Results:
    design: Design
    cohort: Ratings
    """Every case with a bag, scored or not."""
    rows: dict[Variant, Row]

    def section(self, section: Section) -> dict[str, Row]:
        return {variant.name: row for variant, row in self.rows.items() if variant.section == section}

    def folders(self, section: Section = "methods") -> dict[str, dict[str, str]]:
        """Return the names of the rows that learnt, by folder of bags and then by method.

        Where several folders are compared, a row is named "hod (folder)". A lone folder is "".
        """
        found: dict[str, dict[str, str]] = {}
        for name in self.section(section):
            method, _, label = name.removesuffix(")").partition(" (")
            if name != PRIOR:
                found.setdefault(label, {})[method] = name
        return found

    def rows_beside(self, name: str) -> dict[str, str]:
        """Return the names of the rows that share that row's folder, by method."""
        return next((rows for rows in self.folders().values() if name in rows.values()), {})

    @property
    def ratings(self) -> Ratings:
        """Return the ratings of the scored cases, which are the same for every variant and repeat."""
        return self._prior.scored.ratings

    @property
    def frequencies(self) -> Floats:
        """Return what `prior` said of each scored case in the first repeat."""
        return self._prior.scored.distribution

    @cached_property
    def staple(self) -> Ints:
        """Return the scored cases' STAPLE grades, with the raters' reliability estimated on the whole cohort.

        Vote counts have no raters whose reliability could be estimated, and so no such grade.
        """
        if not self.cohort.named_raters:
            return np.full(len(self.ratings), NO_GRADE)
        return staple_grade(self.cohort.answers, len(self.cohort.task.classes))[self._prior.cases]

    @property
    def _prior(self) -> HeldOut:
        return self.section("methods")[PRIOR].repeats[0]
