"""Evidence as files in a user's folder."""

from pathlib import Path

from pydantic import ValidationError

from gradepanel.bags.bag import Bag
from gradepanel.bundles.bundle import Bundle
from gradepanel.evidence.attention import EvidenceError
from gradepanel.evidence.slide_evidence import draw_evidence
from gradepanel.evidence.summary import SUMMARY, Summary
from gradepanel.files import partial_folder


def write_evidence(slide: Path, bag: Bag, bundle: Bundle, out: Path) -> None:
    """Write a slide's heatmaps, GeoJSON and top tiles into `out`. Only earlier evidence is replaced."""
    try:
        with partial_folder(out) as draft:
            new, old = draw_evidence(slide, [bag], 0, bundle, draft).files, _earlier_files(out)
            if taken := sorted(name for name in new - old if (out / name).exists()):
                raise EvidenceError(
                    f"{out / taken[0]} is not gradepanel's, and would be replaced. "
                    "Move it, or choose another folder."
                )
            for name in old:
                if name != SUMMARY:
                    (out / name).unlink(missing_ok=True)
            # The summary goes first, so that it lists whatever an interrupted run leaves behind.
            for name in (SUMMARY, *new - {SUMMARY}):
                (draft / name).replace(out / name)
    except OSError as error:
        raise EvidenceError(
            f"Evidence can't be written to {out}: {error.strerror}. Choose another folder."
        ) from error


def _earlier_files(out: Path) -> set[str]:
    try:
        return Summary.model_validate_json((out / SUMMARY).read_bytes()).files
    except (FileNotFoundError, ValidationError):
        return set()
