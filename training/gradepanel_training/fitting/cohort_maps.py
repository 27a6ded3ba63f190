"""What a map network makes of a cohort."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gradepanel.maps.network import MapNetwork
from gradepanel.values import Floats, Ints
from gradepanel_training.cohorts.cohort import Cohort


@dataclass(frozen=True, eq=False)
class CohortMaps:
    peaks: Floats
    """cases × the classes after the first"""
    traces: Ints
    telling: list[Ints]
    """Each case's tiles that bear on its grade."""

    @classmethod
    def of(cls, cohort: Cohort, networks: Iterable[MapNetwork]) -> "CohortMaps":
        """Map each case with its own entry in `networks`."""
        task, peaks, traces, telling = cohort.ratings.task, [], [], []
        for case, network in zip(range(len(cohort)), networks, strict=False):
            tile_map = network.map(cohort.tiles(case), task)
            peaks.append(tile_map.peaks)
            traces.append(tile_map.traces)
            telling.append(tile_map.telling_among(cohort.candidates(case)))
        return cls(np.reshape(peaks, (len(cohort), len(task.classes) - 1)), np.array(traces), telling)


@dataclass(frozen=True, eq=False)
class FittedMap:
    network: MapNetwork
    out_of_fold: CohortMaps
    """The training cases, each by the one fold model that did not learn from it."""
