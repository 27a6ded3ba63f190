"""ICC profiles. People always see a slide through its profile; the encoder does if the recipe says so."""

from collections.abc import Callable
from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from gradepanel.reasons import Reason
from gradepanel.recipe import Colour
from gradepanel.values import Pixels

Conversion = Callable[[Pixels], Pixels]

_UNUSABLE = Reason(
    code="colour_profile_unusable",
    message="The model needs the image's colour profile, which is damaged. Its colours were used as stored.",
)


def as_stored(pixels: Pixels) -> Pixels:
    return pixels


def for_display(pixels: Pixels, profile: bytes | None) -> Pixels:
    return recipe_colours("srgb", profile)[0](pixels)


def recipe_colours(colour: Colour, profile: bytes | None) -> tuple[Conversion, tuple[Reason, ...]]:
    """Return the colour conversion that the recipe asks for. An image with no profile is taken to be sRGB."""
    if colour == "raw" or not profile:
        return as_stored, ()
    transform = _to_srgb(profile)
    if transform is None:
        return as_stored, (_UNUSABLE,)
    return lambda pixels: np.array(transform.apply(Image.fromarray(pixels))), ()


@lru_cache(maxsize=4)  # A scanner has one profile, and a large one takes longer to prepare than to apply.
def _to_srgb(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        intent = ImageCms.Intent(ImageCms.getDefaultIntent(source))
        # Without its one-pixel cache, threads can share the transform.
        flags = ImageCms.Flags.NOCACHE
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), "RGB", "RGB", intent, flags)
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
