"""Regression on the few terms that matter, out of many."""

import numpy as np

from mevid.support.arrays import Array

# Numerical: this bounds the cost.
_MOST_TERMS = 16
# Numerical: a term adds nothing if those before it leave only this share of its sum of squares.
_COLLINEAR = 1e-8


def select(terms: Array, values: Array, effective: float) -> list[int]:
    """Forward selection among the m rows of `terms`, which is (term, draw). The first is kept.

    The term that most lowers the residual sum of squares S is added for as long as

        n log(S before / S after) > log n + 2 log m

    with n = `effective`. That is BIC's penalty, plus what the best of m terms gains by chance.
    """
    rows = np.vstack([terms, values])
    gram = rows @ rows.T
    floor = _COLLINEAR * gram.diagonal()[:-1]
    least_share = -np.expm1(-(np.log(effective) + 2 * np.log(len(terms))) / effective)
    chosen = [0]
    while len(chosen) < _MOST_TERMS:
        gram = gram - np.outer(gram[chosen[-1]], gram[chosen[-1]] / gram[chosen[-1], chosen[-1]])
        left = gram.diagonal()[:-1]
        gains = gram[-1, :-1] ** 2 / np.where(left > floor, left, np.inf)
        if not gains.max() > least_share * gram[-1, -1] > 0:
            break
        chosen.append(int(gains.argmax()))
    return chosen
