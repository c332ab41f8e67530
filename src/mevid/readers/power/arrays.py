"""Power posteriors from arrays in memory, as parallel tempering gives them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from mevid.model.runs import Runs
from mevid.readers.arrays import flat_floats, provenance_of
from mevid.readers.power.stones import by_power, first_fault, stones_run
from mevid.support.arrays import Array
from mevid.support.errors import MevidError


def read(betas: ArrayLike, log_likelihoods: Iterable[ArrayLike]) -> Runs:
    power = flat_floats(betas, "betas")
    stones = _as_arrays(log_likelihoods)
    if len(stones) != len(power):
        raise MevidError(
            f"log_likelihoods must have an entry for each of the {len(power)} betas, and has "
            f"{len(stones)}. Its first axis must be that of the powers."
        )
    if isinstance(stones, np.ndarray) and stones.ndim == 1:
        values, walkers = stones, 1
    else:
        walkers = _count_walkers(stones)
        # The walkers of one step become neighbours, so that the draws are in the order of time.
        values = np.concatenate([one.T.ravel() for one in stones])
        power = np.repeat(power, [one.size for one in stones])
    if fault := first_fault(power, values):
        raise MevidError(f"{fault[1]}.")
    if power.min() == power.max():
        raise MevidError("no evidence follows from one power. Give betas from 0 to 1.")
    stated = provenance_of("power-arrays", power, values)
    return stones_run(by_power([(power, values)]), walkers=walkers, **stated)


def _as_arrays(log_likelihoods: Iterable[ArrayLike]) -> Array | list[Array]:
    try:
        if hasattr(log_likelihoods, "__array__") and np.asarray(log_likelihoods).dtype != object:
            return np.atleast_1d(np.asarray(log_likelihoods, float))
        stones = [np.asarray(one, float) for one in log_likelihoods]
    except TypeError, ValueError:
        raise MevidError("log_likelihoods must hold an array of numbers for each power.") from None
    return stones if any(one.ndim for one in stones) else np.array(stones)


def _count_walkers(stones: Iterable[Array]) -> int:
    shapes = {one.shape for one in stones}
    leading = {shape[:-1] for shape in shapes}
    if len(leading) > 1 or any(len(shape) not in (1, 2) or 0 in shape for shape in shapes):
        raise MevidError(
            "log_likelihoods must be (power, draw) or (power, walker, step), with draws at every "
            "power and the same walkers at each."
        )
    (walkers,) = leading.pop() or (1,)
    if walkers > max(shape[-1] for shape in shapes):
        raise MevidError(
            f"log_likelihoods must be (power, walker, step), and has more walkers ({walkers}) "
            "than steps. If it is (power, step, walker), swap its last two axes."
        )
    return int(walkers)
