"""What placing needs of a case, made from its kept bags within limits on time and memory."""

from pathlib import Path
from threading import Lock
from time import monotonic

from gradepanel.bags.bag import pool_bags
from gradepanel.bags.storage import read_bag, read_bag_header
from gradepanel.bundles.bundle import Bundle
from gradepanel.colleagues.placement import CaseSummary, summarise
from gradepanel.errors import BagError

MAX_CASE_VALUES = 2**25
"""128 MiB of features: 13,000 tiles of the widest preset encoder."""
MAX_KEPT = 8192
PATIENCE_S = 2

_kept: dict[tuple[str, tuple[Path, ...]], CaseSummary] = {}
_one_case_in_memory = Lock()


class OutOfTime(Exception):
    pass


def new_deadline() -> float:
    return monotonic() + PATIENCE_S


def summary_of(bundle: Bundle, bags: tuple[Path, ...], deadline: float) -> CaseSummary | None:
    """None if a bag is gone or damaged, or the case is too large. No bag is begun after the deadline."""
    key = bundle.manifest.version, bags
    if (summary := _kept.get(key)) is not None or not all(path.is_file() for path in bags):
        return summary
    if (left := deadline - monotonic()) <= 0 or not _one_case_in_memory.acquire(timeout=left):
        raise OutOfTime
    try:
        if (
            sum(header.slide.tiles * header.features for header in map(read_bag_header, bags))
            > MAX_CASE_VALUES
        ):
            return None
        _kept[key] = summary = summarise(bundle, pool_bags([read_bag(path) for path in bags]))
        if len(_kept) > MAX_KEPT:
            del _kept[next(iter(_kept))]
        return summary
    except BagError:
        return None
    finally:
        _one_case_in_memory.release()
