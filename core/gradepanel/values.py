"""Types that every layer builds on."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]


class Value(BaseModel):
    """An immutable record that rejects unknown keys and numbers that JSON can't hold."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
