"""What can be wrong with a run's draws and with the places of its powers.

The words are stored, and say where along the powers the trouble lies.
"""

import numpy as np

from mevid.estimators.power.multistate import FEWEST_TIMES, LOW_OVERLAP, Estimate
from mevid.evidence.result import LARGEST_ERROR
from mevid.model.findings import Finding
from mevid.support.arrays import Array
from mevid.support.text import listing

# A convention: a gap's error means little if it rests on fewer effective draws than this.
_FEWEST_SHARED_DRAWS = 10
# A convention: advice on the places of the powers is worth giving if it could halve the variance.
_WORTHWHILE_GAIN = 2
# A convention: stones that are too short to show their variance may hold this share of the whole.
_MOST_UNSURE_SHARE = 0.25
# A convention: a drift must reach this many standard errors, as 1 sound run in 400 does.
_SIGNIFICANT_DRIFT = 3
# A convention: a mismatch must reach more, because short stones bias it a little. That of a single
# gap must reach more again, because there are many gaps and each one's error is rough.
_SIGNIFICANT, _SIGNIFICANT_IN_ONE_GAP = 4, 6
# A convention: a long run can make a mismatch significant that only rounding has caused.
_LEAST_MISMATCH = 0.02
_MOST_PLACES = 3


def findings(power: Array, found: Estimate, prior_draws: Array) -> dict[Finding, str]:
    """Each finding that holds, with what to add to its words."""
    if ((found.overlap < LOW_OVERLAP) & (found.shared_draws < _FEWEST_SHARED_DRAWS)).any():
        # The other checks rest on errors, which are then unknown.
        return {Finding.POWERS_APART: where_to_add(power, found.overlap, prior_draws)}
    placing = where_to_add(power, found.overlap, prior_draws) or _uneven(power, found)
    words = {
        Finding.FEW_DRAWS: _too_short(power, found),
        Finding.STONES_DRIFT: _drifting(found),
        Finding.WRONG_POWERS: _mismatched(power, found),
        Finding.BADLY_PLACED: placing,
    }
    holding = {finding: text for finding, text in words.items() if text}
    if not found.error <= LARGEST_ERROR:
        holding[Finding.IMPRECISE] = ""
    return holding


def where_to_add(power: Array, overlap: Array, prior_draws: Array | None = None) -> str:
    """The gaps with a low overlap, the worst first; or '' if there are none."""
    wide = [gap for gap in np.argsort(overlap) if overlap[gap] < LOW_OVERLAP]
    if not wide:
        return ""
    places = (f"{_between(power, gap)} (overlap {overlap[gap]:.1%})" for gap in wide)
    words = f"Add powers {listing(places, _MOST_PLACES)}."
    if 0 in wide and prior_draws is not None:
        # A power of 1 / (spread of L) changes the weights of the prior's draws by a factor of e.
        middle, upper = np.quantile(prior_draws, [0.5, 0.9], method="lower")
        if 0 < (lowest := 1 / (upper - middle)) < power[1]:
            words += f" The lowest above 0 should be about {lowest:.1g}."
    return words


def _between(power: Array, gap: int, last: int | None = None) -> str:
    low, high = power[gap], power[1 + (gap if last is None else last)]
    return f"between {round(low, 100):.3g} and {high:.3g}"


def _uneven(power: Array, found: Estimate) -> str:
    """Effort in proportion to the stones' errors e lowers the variance to mean(e)^2 / mean(e^2)."""
    variance = found.stone_variance
    if not variance.mean() > _WORTHWHILE_GAIN * np.sqrt(variance).mean() ** 2:
        return ""
    worst = np.argsort(-variance)
    worst = worst[: 1 + np.searchsorted(np.cumsum(variance[worst]), variance.sum() / 2)]
    first, last = max(int(worst.min()) - 1, 0), min(int(worst.max()), len(power) - 2)
    share = variance[worst.min() : worst.max() + 1].sum() / variance.sum()
    return (
        f"Add powers, or run them longer, {_between(power, first, last)}, where {share:.0%} of "
        "the variance arises."
    )


def _too_short(power: Array, found: Estimate) -> str:
    is_short, variance = found.times < FEWEST_TIMES, found.stone_variance
    if not is_short.any() or variance[is_short].sum() < _MOST_UNSURE_SHARE * variance.sum():
        return ""
    worst = [stone for stone in np.argsort(-variance) if is_short[stone]]
    places = listing((f"{round(power[stone], 100):.3g}" for stone in worst), _MOST_PLACES)
    return f"It lasts fewer than {FEWEST_TIMES} autocorrelation times at the powers {places}."


def _drifting(found: Estimate) -> str:
    if not abs(found.drift) > _SIGNIFICANT_DRIFT * found.drift_error:
        return ""
    return f"The second halves of the steps alone would change log Z by {-found.drift:+.2g}."


def _mismatched(power: Array, found: Estimate) -> str:
    if abs(found.mismatch_score) > _SIGNIFICANT and abs(found.steepness - 1) > _LEAST_MISMATCH:
        return f"It rises {found.steepness:.2f} times as fast as it should."
    gaps = np.flatnonzero(np.abs(found.mismatch_scores) > _SIGNIFICANT_IN_ONE_GAP).tolist()
    places = listing((_between(power, gap) for gap in gaps), _MOST_PLACES)
    return f"That is so {places}." if places else ""
