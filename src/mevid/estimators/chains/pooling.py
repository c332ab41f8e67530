"""One estimate of the log evidence from several chains. Arrays are (run)."""

import numpy as np

from mevid.estimators.common.pooling import SMALLEST_ERROR, SMALLEST_SHARE, Pooled, tension
from mevid.support.arrays import Array

# A convention: runs are grouped by their errors in bands of this ratio, centred on the median.
_ERROR_BAND_RATIO = 6
# Numerical: this exceeds the number of bands, so each size class and band has a label of its own.
_LABELS_PER_SIZE_CLASS = 1000
# Numerical: this floor keeps the inverse of a variance of 0 finite.
_SMALLEST_VARIANCE = 1e-24
# Numerical: standing in for an unknown noise, this leaves its group almost no weight.
_UNKNOWN_NOISE = 1e6


def pool(value: Array, noise: Array, bias: Array, size_class: Array, power: int = 1) -> Pooled:
    """Average like runs on the scale that is unbiased, and weigh unlike groups by their errors.

    `value` is each run's log Z. `power` is 1 for an estimator that is unbiased in Z, and -1 for
    one that is unbiased in 1/Z. Runs form a group if they share a `size_class`, which is a whole
    number, and round(log(error / median error) / log(_ERROR_BAND_RATIO)). `_pool_group` gives each
    of the G groups a value m, a noise s and a bias b. Then

        w[g] is proportional to 1 / (s[g]^2 + b[g]^2), and sums to 1
        value = sum_g w[g] m[g]
        noise^2 = max(sum_g (w[g] s[g])^2, sum_g w[g] (m[g] - value)^2 / (G - 1))
        bias = sum_g w[g] b[g]

    Runs with no value, or with no noise while others have one, are left out. Inverse-variance
    weighting is standard; the grouping and the choice of the larger noise are mevid's own.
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
    error = np.sqrt(noise**2 + bias**2) + SMALLEST_ERROR
    middle = np.partition(error, (len(error) - 1) // 2)[(len(error) - 1) // 2]
    band = np.nan_to_num(np.rint(np.log(error / middle) / np.log(_ERROR_BAND_RATIO)))
    group = _LABELS_PER_SIZE_CLASS * size_class[used] + band
    members = [np.flatnonzero(group == label) for label in sorted(set(group.tolist()))]
    *groups, within = zip(
        *(_pool_group(value[m], noise[m], bias[m], power) for m in members), strict=True
    )
    means, noises, biases = np.array(groups)
    weights = 1 / (np.nan_to_num(noises, nan=_UNKNOWN_NOISE) ** 2 + biases**2 + _SMALLEST_VARIANCE)
    weights /= weights.sum()
    for some, weight, relative in zip(members, weights, within, strict=True):
        shares[used[some]] = np.maximum(weight * relative / len(some), SMALLEST_SHARE)
    mean = weights @ means
    between = np.sqrt(weights @ (means - mean) ** 2 / max(len(means) - 1, 1))
    pooled_noise = np.maximum(np.sqrt(np.square(weights * noises).sum()), between)
    return Pooled(
        mean, pooled_noise, weights @ biases, value.std(ddof=1), tension(value, error), shares
    )


def _pool_group(
    value: Array, noise: Array, bias: Array, power: int
) -> tuple[float, float, float, Array]:
    """The value m, noise s and bias b of n like runs, and their relative weights r.

        m = power * log mean_i exp(power * value[i])
        r[i] = exp(power * (value[i] - m))
        s = max(sqrt(sum_i (r[i] noise[i])^2) / n, sd(r) / sqrt(n), sd(value) / sqrt(n))
        b = mean_i bias[i]

    The first term of s is the delta method's, and the others come from the spread between runs.
    """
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
