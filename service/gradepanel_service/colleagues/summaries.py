"""What placing needs of a case, made from its kept bags within a limit on memory."""

from pathlib import Path
from threading import Lock

from gradepanel.bags.bag import pool_bags
from gradepanel.bags.storage import read_bag, read_bag_header
from gradepanel.bundles.bundle import Bundle
from gradepanel.colleagues.placement import CaseSummary, summarise
from gradepanel.errors import BagError

MAX_CASE_VALUES = 2**25
"""128 MiB of features: 13,000 tiles of `virchow2`."""
MAX_KEPT = 8192

_kept: dict[tuple[str, tuple[Path, ...]], CaseSummary] = {}
_one_case_in_memory = Lock()


def kept_summary(bundle: Bundle, bags: tuple[Path, ...]) -> CaseSummary | None:
    return _kept.get((bundle.manifest.version, bags))


def summary_of(bundle: Bundle, bags: tuple[Path, ...]) -> CaseSummary | None:
    """None if a bag is gone or damaged, or the case is too large."""
    if summary := kept_summary(bundle, bags):
        return summary
    try:
        if sum(each.slide.tiles * each.features for each in map(read_bag_header, bags)) > MAX_CASE_VALUES:
            return None
        with _one_case_in_memory:
            summary = summarise(bundle, pool_bags([read_bag(path) for path in bags]))
            _kept[bundle.manifest.version, bags] = summary
            if len(_kept) > MAX_KEPT:
                del _kept[next(iter(_kept))]
    except BagError:
        return None
    return summary
