"""Evaluating a Python function on a batch of points, here or through an executor."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from mevid.support.arrays import Array
from mevid.support.errors import MevidError

# A convention: enough tasks to keep a cluster busy, and few enough to cost little to schedule.
_TASKS_PER_BATCH = 128


def name_of(function: Callable[..., Any]) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"Python function {named.__module__}.{named.__qualname__}"


def batch_evaluator(
    function: Callable[[Array], Any], vectorized: bool, executor: Executor | None
) -> Callable[[Array], Array]:
    if not callable(function):
        raise MevidError(f"the function to integrate must be callable, not {function!r}.")
    evaluate = partial(_evaluate, function, vectorized)

    def through_executor(positions: Array) -> Array:
        assert executor is not None
        pieces = np.array_split(positions, min(len(positions), _TASKS_PER_BATCH))
        return np.concatenate(list(executor.map(evaluate, pieces)))

    return evaluate if executor is None else through_executor


def _evaluate(function: Callable[[Array], Any], vectorized: bool, positions: Array) -> Array:
    """The function gets a copy, which it may change."""
    positions = positions.copy()
    given = function(positions) if vectorized else [function(one) for one in positions]
    try:
        values = np.asarray(given)
        if values.dtype.kind in "iuf" and values.size == len(positions):
            return values.astype(float).reshape(-1)
        found = f"{values.size:,} values of the type {values.dtype}"
    except ValueError:
        found = "values of different shapes"
    raise MevidError(
        f"the function must give one real number for each point, but for {len(positions):,} points "
        f"it gave {found}. With vectorized=True it gets an array of (point, parameter), and "
        "otherwise one point."
    )
