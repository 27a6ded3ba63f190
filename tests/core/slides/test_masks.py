import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gradepanel.slides.masks import drop_specks, grown


@given(st.integers(0, 1000), st.floats(0.01, 0.15), st.floats(1, 8))
def test_exactly_the_small_groups_are_dropped_wherever_they_lie(seed, density, least):
    mask = np.random.default_rng(seed).random((1100, 60)) < density
    mask[500:530, 20:40] = True
    groups = cv2.connectedComponents(grown(mask, 1).view(np.uint8))[1]
    expected = mask & (np.bincount(groups[mask], minlength=groups.max() + 1) >= least)[groups]
    drop_specks(mask, least)
    assert np.array_equal(mask, expected)
