"""Testing the map that a bundle gives by itself: against held-out patches, or a table's tumour lengths."""

import numpy as np

from gradepanel.bundles.own_maps import SUSPICIOUS, map_of_suspicion
from gradepanel.extent.measurement import measure
from gradepanel.maps.network import MapNetwork
from gradepanel.maps.pattern_map import tile_classes, whole_tiles
from gradepanel.maps.validation import MapValidation
from gradepanel.triage.calibration import Calibration
from gradepanel_training.calibration.predictions import Predictions
from gradepanel_training.cohorts.cohort import Cohort
from gradepanel_training.maps.comparison import Comparison
from gradepanel_training.maps.scores import score_map
from gradepanel_training.ratings.tumour_length import TUMOUR_MM


def validate_on_patches(test: Predictions, calibration: Calibration) -> MapValidation:
    ratings, classes = test.ratings, len(test.ratings.task.classes)
    given = tile_classes(whole_tiles(test.assessed(calibration).distribution))
    comparisons = []
    for case in np.flatnonzero(ratings.reference >= 0):
        table = np.zeros((classes + 1, classes))
        table[ratings.reference[case], given[case]] = 1
        comparisons.append(Comparison(int(ratings.patient_numbers[case]), table, table))
    return score_map(comparisons, ratings.task, "patches")


def validate_on_lengths(network: MapNetwork | None, *held_out: Cohort) -> MapValidation | None:
    """Return None if the cases state no length, or their bags no positions."""
    comparisons, nothing = [], np.zeros((3, 2))
    for cohort in held_out:
        task, stated = cohort.ratings.task, cohort.ratings.columns.get(TUMOUR_MM, ())
        if network is None or task.unit == "patch" or not task.first_is_healthy:
            continue
        for case in (case for case, length in enumerate(stated) if length):
            suspicion = network.map((bag := cohort.bag(case)).features, task).suspicion
            if patterns := map_of_suspicion(bag, task, suspicion, None, ("tumour_length_mm",)):
                pair = float(stated[case]), measure(patterns, task).tumour_length_mm or 0
                patient = int(cohort.table.patient_numbers[cohort.rows[case]])
                comparisons.append(Comparison(patient, nothing, nothing, {"tumour_length_mm": pair}))
    return score_map(comparisons, SUSPICIOUS, "lengths") if comparisons else None
