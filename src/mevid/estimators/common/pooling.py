"""One estimate of the log evidence from several runs, at one beta. Arrays are (run)."""

from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Runs whose errors lie within the square root of this factor of the median are alike.
_ALIKE = 6


class Pooled(NamedTuple):
    value: float
    noise: float
    bias: float
    spread: float
    """The standard deviation between runs."""
    tension: float
    """How far the runs disagree, in errors; about 1 if they agree."""
    shares: Array
    """Each run's part in the result."""

    @property
    def error(self) -> float:
        return float(np.hypot(self.noise, self.bias))


def pool(value: Array, noise: Array, bias: Array, size_class: Array, power: int = 1) -> Pooled:
    """Average like runs on the scale that is unbiased, Z^power, and weigh unlike groups by error.

    Runs are alike if they have the same `size_class` label and similar errors. Those with no value,
    or with no error while others have one, are left out.
    """
    shares, known = np.zeros(len(value)), np.isfinite(value + noise)
    used = np.flatnonzero(known if known.any() else np.isfinite(value))
    if len(used) < 2:
        shares[used] = 1
        only, its_noise, its_bias = (
            x[used[0]] if len(used) else np.nan for x in (value, noise, bias)
        )
        return Pooled(only, its_noise, its_bias, np.nan, np.nan, shares)
    value, noise, bias = value[used], noise[used], np.nan_to_num(bias[used])
    error = np.sqrt(noise**2 + bias**2) + 1e-12
    middle = np.partition(error, (len(error) - 1) // 2)[(len(error) - 1) // 2]
    group = 1000 * size_class[used] + np.nan_to_num(
        np.rint(np.log(error / middle) / np.log(_ALIKE))
    )
    members = [np.flatnonzero(group == label) for label in sorted(set(group.tolist()))]
    *groups, within = zip(
        *(_alike(value[m], noise[m], bias[m], power) for m in members), strict=True
    )
    means, noises, biases = np.array(groups)
    weights = 1 / (np.nan_to_num(noises, nan=1e6) ** 2 + biases**2 + 1e-24)
    weights /= weights.sum()
    for some, weight, relative in zip(members, weights, within, strict=True):
        shares[used[some]] = np.maximum(weight * relative / len(some), 1e-300)
    mean = weights @ means
    between = np.sqrt(weights @ (means - mean) ** 2 / max(len(means) - 1, 1))
    pooled_noise = np.maximum(np.sqrt(np.square(weights * noises).sum()), between)
    return Pooled(
        mean, pooled_noise, weights @ biases, value.std(ddof=1), _tension(value, error), shares
    )


def _alike(
    value: Array, noise: Array, bias: Array, power: int
) -> tuple[float, float, float, Array]:
    count, top = len(value), (power * value).max()
    relative = np.exp(power * value - top)
    mean = power * (top + np.log(relative.mean()))
    relative /= relative.mean()
    propagated = np.sqrt(np.square(relative * noise).sum()) / count
    if count == 1:
        return mean, propagated, bias[0], relative
    # The spread of Z saturates when one run dominates, and that of log Z does not.
    between = max(relative.std(ddof=1), value.std(ddof=1)) / np.sqrt(count)
    return mean, np.fmax(propagated, between), bias.mean(), relative


def _tension(value: Array, error: Array) -> float:
    """The largest distance of a run from the others, over what chance gives among so many."""
    precision = error**-2
    others = np.maximum(precision.sum() - precision, 1e-9 * precision)
    distance = (value - value[0]) - precision @ (value - value[0]) / precision.sum()
    scores = np.abs(distance) * np.sqrt(precision * precision.sum() / others)
    return float(scores.max() / np.sqrt(2 * np.log(len(value)) + 1))
