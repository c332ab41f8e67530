"""The type of a numpy array, and what numpy lacks for arrays of any meaning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def spans(flags: Array) -> Array:
    """(span, 2): the start and the stop of each unbroken stretch of true flags."""
    edged = np.concatenate([[False], flags, [False]])
    return np.flatnonzero(edged[1:] != edged[:-1]).reshape(-1, 2)
