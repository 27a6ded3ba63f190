import cv2
import pytest
from tests.support.slides import levels_apart, tissue_picture

from gradepanel.slides.resampling import resize_by_area


@pytest.mark.parametrize("side", [215, 224, 230, 246, 300, 420])
def test_whatever_resizing_remains_is_by_area(side):
    pixels = cv2.resize(tissue_picture(2 * side, 2 * side), (side, side), interpolation=cv2.INTER_AREA)
    resized = resize_by_area(pixels, 224, 224)
    assert levels_apart(resized, cv2.resize(pixels, (224, 224), interpolation=cv2.INTER_AREA)) < 0.3
    assert pixels.min() <= resized.min() <= resized.max() <= pixels.max(), "cubic would overshoot"
