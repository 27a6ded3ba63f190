"""The cases and patients that an encoder has seen, on which nothing may be scored or calibrated."""

from pathlib import Path

from pydantic import ValidationError

from gradepanel.errors import EncoderError, first_problem
from gradepanel.values import Value
from gradepanel_training.ratings.ratings import Ratings, fingerprint

FILE = "tuned_on.json"


class TunedOn(Value):
    """Fingerprints of names, sorted."""

    cases: tuple[str, ...] = ()
    patients: tuple[str, ...] = ()

    def including(self, seen: Ratings) -> "TunedOn":
        return TunedOn(
            cases=tuple(sorted({*self.cases, *map(fingerprint, seen.cases)})),
            patients=tuple(sorted({*self.patients, *map(fingerprint, seen.patients)})),
        )

    def write(self, encoder_folder: Path) -> None:
        (encoder_folder / FILE).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def read_tuned_on(encoder_folder: Path) -> TunedOn | None:
    """None for an encoder that gradepanel did not tune."""
    path = encoder_folder / FILE
    if not path.exists():
        return None
    try:
        return TunedOn.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise EncoderError(f"{path} is damaged ({first_problem(error)}). Restore it.") from error
