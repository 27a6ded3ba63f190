"""Evidence and maps as files in a user's folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from gradepanel.bags.bag import Bag
from gradepanel.bundles.bundle import Bundle
from gradepanel.evidence.attention import EvidenceError
from gradepanel.evidence.slide_evidence import draw_evidence, draw_map
from gradepanel.evidence.summary import MAP_SUMMARY, SUMMARY, MapSummary, Summary
from gradepanel.extent.extent import Extent
from gradepanel.files import partial_folder
from gradepanel.maps.pattern_map import PatternMap
from gradepanel.verdict import ModelIdentity

_KINDS: dict[str, type[Summary | MapSummary]] = {SUMMARY: Summary, MAP_SUMMARY: MapSummary}


def write_evidence(slide: Path, bag: Bag, bundle: Bundle, out: Path) -> None:
    """Write a slide's heatmaps, GeoJSON and top tiles into `out`."""
    _replace_own_files(out, SUMMARY, lambda draft: draw_evidence(slide, [bag], 0, bundle, draft).files)


def write_map(slide: Path, patterns: PatternMap, extent: Extent, model: ModelIdentity, out: Path) -> None:
    """Write a slide's patterns, outlines and measurements into `out`."""
    _replace_own_files(out, MAP_SUMMARY, lambda draft: draw_map(slide, patterns, extent, model, draft).files)


def _replace_own_files(out: Path, summary: str, draw: Callable[[Path], set[str]]) -> None:
    """Move what `draw` writes into `out`. Only the files that an earlier summary lists are replaced."""
    try:
        with partial_folder(out) as draft:
            new, old = draw(draft), _earlier_files(out)
            if taken := sorted(name for name in new - old if (out / name).exists()):
                raise EvidenceError(
                    f"{out / taken[0]} is not gradepanel's, and would be replaced. "
                    "Move it, or choose another folder."
                )
            for name in old - {summary}:
                (out / name).unlink(missing_ok=True)
            # The summary goes first, so that it lists whatever an interrupted run leaves behind.
            for name in (summary, *new - {summary}):
                (draft / name).replace(out / name)
    except OSError as error:
        raise EvidenceError(
            f"Evidence can't be written to {out}: {error.strerror}. Choose another folder."
        ) from error


def _earlier_files(out: Path) -> set[str]:
    files: set[str] = set()
    for name, kind in _KINDS.items():
        with suppress(FileNotFoundError, ValidationError):
            files |= kind.model_validate_json((out / name).read_bytes()).files
    return files
