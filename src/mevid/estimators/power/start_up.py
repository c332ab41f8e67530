"""The burn-in of each stone.

Cutting a chance dip shifts a stone's mean up by a fraction of its error. Over many stones those
shifts add up while the errors average out, so a cut needs proof of a start-up.
"""

from collections.abc import Sequence

import numpy as np

from mevid.estimators.chains.autocorrelation import variance_of_mean
from mevid.estimators.chains.burn_in import mser
from mevid.support.arrays import Array

# Numerical: this bounds the cost. A longer stone is averaged in batches.
_MOST_BATCHES = 1024
# A convention: a shorter stone cannot show where its start-up ends.
_FEWEST_STEPS = 8
# Tuned: the steps before MSER's cut must differ from the rest by this many standard errors. The
# cut was chosen to make them differ, and at 4 the false cuts bias a run of 100 powers.
_SIGNIFICANT = 8
# Tuned: stones start alike, and a mild start-up shows in only some. Each is therefore taken to
# have at least this quantile of their start-ups. A cut that others set brings no bias.
_SHARED_QUANTILE = 0.75
# Derived: a start-up that decays exponentially is cut where it sinks into the noise, and is
# negligible after as long again.
_MARGIN = 2


def burn_ins(traces: Sequence[Array]) -> list[int]:
    """The steps to discard from each stone: twice its start-up, and at most half of it.

    A start-up lasts for as long as the trace lies outside the range of its second half, or until
    the cut of MSER-5 if the steps before that differ significantly from the rest. The rule is
    mevid's own.
    """
    own = list(map(_start_up, traces))
    shared = sorted(own)[int(_SHARED_QUANTILE * (len(own) - 1))]
    pairs = zip(own, traces, strict=True)
    return [min(_MARGIN * max(steps, shared), len(trace) // 2) for steps, trace in pairs]


def _start_up(trace: Array) -> int:
    half = len(trace) // 2
    later = trace[half:]
    least, most = later.min(), later.max()
    if len(trace) < _FEWEST_STEPS or not least < most:
        return 0
    is_inside = (trace[: half + 1] >= least) & (trace[: half + 1] <= most)
    outside = int(is_inside.argmax())
    # The prior's log likelihood can have tails so long that one draw would decide the cut.
    if least == -np.inf:
        least = later[later > least].min() - 1
    width = 1 + len(trace) // _MOST_BATCHES
    bounded = (trace[: len(trace) // width * width].clip(least, most) - most) / (most - least)
    cut = width * _significant_cut(bounded.reshape(-1, width).mean(axis=1))
    return max(outside, cut)


def _significant_cut(series: Array) -> int:
    if not (cut := mser(series)):
        return 0
    rest = series[cut:]
    of_rest = variance_of_mean(rest)
    variance = min(of_rest * len(rest) / cut, rest.var()) + of_rest
    return cut if (series[:cut].mean() - rest.mean()) ** 2 > _SIGNIFICANT**2 * variance else 0
