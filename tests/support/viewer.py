"""Slides for the viewer, and its pictures as pixels."""

from io import BytesIO

import numpy as np
from PIL import Image


def pixels_of(content):
    return np.asarray(Image.open(BytesIO(content)).convert("RGB"))


def address_of(submitted):
    """Of the first slide in the answer to a submission."""
    return f"/v1/slides/{submitted.json()['slides'][0]['id']}"
