import numpy as np
import pytest

from gradepanel.cohorts.patients import fingerprint
from gradepanel_training.ratings.ratings import RatingsError

TABLE = """case,site,consensus,A,B,C
plurality,x,,LGD,LGD,HGD
tie,y,,LGD,HGD,
abstained,x,,IND,IND,NDBE
overruled,y,HGD,LGD,LGD,LGD
undecided,z,IND,LGD,LGD,LGD
"""


def test_the_reference_is_the_consensus_or_else_a_clear_plurality(read):
    assert read(TABLE).reference.tolist() == [1, -1, -1, 2, -1]


def test_abstentions_are_counted_after_the_classes(read):
    ratings = read(TABLE)
    assert ratings.counts[2].tolist() == [1, 0, 0, 2]
    assert "Grades: NDBE (1), LGD (9), HGD (2), IND (2)" in ratings.summary()


def test_a_subset_keeps_each_cases_facts_together(read):
    subset = read(TABLE).subset(np.array([3, 1]))
    assert (subset.cases, subset.rows, subset.columns["site"]) == (("overruled", "tie"), (5, 3), ("y", "y"))
    assert subset.reference.tolist() == [2, -1]
    assert subset.subset(np.array([False, True])).cases == subset.subset((1,)).cases == ("tie",)
    assert subset.subset([]).counts.shape == (0, 4)


def test_an_unknown_column_is_refused_with_the_known_ones(read):
    with pytest.raises(RatingsError, match="site, consensus"):
        read(TABLE).column("scanner")


def test_a_fingerprint_is_stable_and_ignores_case_and_padding():
    assert fingerprint(" ABC ") == "ba7816bf8f01cfea"
