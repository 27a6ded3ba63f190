"""Which patients a set of weights or thresholds has seen, so that none is then used to judge them."""

from pathlib import Path

import numpy as np
from pydantic import ValidationError

from gradepanel.bundles.manifest import ENCODER
from gradepanel.bundles.tile_choice import TILE_MAP
from gradepanel.cohorts.patients import TRAINED_ON, TUNED_ON, fingerprint
from gradepanel.errors import first_problem
from gradepanel.recipe import ForeignRecipe, Recipe
from gradepanel.values import Bools, Value
from gradepanel_training.errors import TrainingError
from gradepanel_training.ratings.files import EXTENSIONS
from gradepanel_training.ratings.ratings import Ratings


class Exposure(Value):
    """The patients whom a model has seen, as fingerprints and never by their names."""

    cases: tuple[str, ...] = ()
    patients: tuple[str, ...] = ()

    @classmethod
    def of(cls, ratings: Ratings) -> "Exposure":
        cases = tuple(name for names in _names_of_cases(ratings) for name in names)
        return cls() | cls(cases=cases, patients=tuple(map(fingerprint, ratings.patients)))

    @classmethod
    def read(cls, path: Path) -> "Exposure":
        """Read who has been seen, which is nobody if there is no such file."""
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError as error:
            raise TrainingError(f"{path} is damaged ({first_problem(error)}). Copy it again.") from error

    @classmethod
    def of_encoder(cls, folder: Path, recipe: Recipe | ForeignRecipe) -> "Exposure":
        """Return whom the encoder in a folder of bags, or in a bundle, or its tile map, learnt from."""
        path = folder / ENCODER / TUNED_ON
        if isinstance(recipe, Recipe) and recipe.encoder.tuned and not path.exists():
            raise TrainingError(
                f"These bags come from a tuned encoder, but its {TUNED_ON} is missing, so its patients "
                f"can't be kept from the test. Copy the folder {ENCODER!r} along with the bags."
            )
        return cls.read(path) | cls.read(folder / ENCODER / TILE_MAP / TRAINED_ON)

    def write(self, path: Path) -> None:
        path.write_text(self.model_dump_json(), encoding="utf-8")

    def __or__(self, other: "Exposure") -> "Exposure":
        return Exposure(
            cases=tuple(sorted({*self.cases, *other.cases})),
            patients=tuple(sorted({*self.patients, *other.patients})),
        )

    def covers(self, ratings: Ratings) -> Bools:
        """Return, for each case, whether its patient was seen, by that name or through any of their cases."""
        patients, cases = [fingerprint(patient) for patient in ratings.patients], set(self.cases)
        through_cases = (
            patient
            for names, patient in zip(_names_of_cases(ratings), patients, strict=True)
            if not cases.isdisjoint(names)
        )
        seen = {*self.patients, *through_cases}
        return np.array([patient in seen for patient in patients], bool)


def _names_of_cases(ratings: Ratings) -> list[set[str]]:
    """Return each case's own name and its slides', without the extension that one table has and another
    lacks.
    """
    slides = ratings.slides or [()] * len(ratings)
    return [
        {fingerprint(EXTENSIONS.sub("", name.casefold())) for name in (case, *listed)}
        for case, listed in zip(ratings.cases, slides, strict=True)
    ]
