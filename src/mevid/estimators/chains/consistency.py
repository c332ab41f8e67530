"""Whether the draws follow the density that was logged with them.

If they do, the draws weighted by Gelfand and Dey's ratios r are a sample of the reference h,
however well or badly h fits. So for any function g,

    sum over draws of weight r (g(x) - mean of g under h) = 0

up to noise, and the mean under h costs only draws from h. The tests are mevid's own. Their g are
whether a point lies in h's core, each whitened parameter, and the size of each.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import autoregression, leakage
from mevid.estimators.chains.autocorrelation import effective_size, variance_of_mean
from mevid.estimators.chains.gelfand_dey import Ratios
from mevid.estimators.chains.mode_density import Zone
from mevid.estimators.chains.reference_density import Fold, ReferenceDensity
from mevid.estimators.chains.sample import Sample
from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.logspace import resampled_rows
from mevid.support.arrays import Array

# A convention: a discrepancy must reach this many standard errors, which is strict because there
# are many tests. Unless it has the size that a missing Jacobian gives, it must also reach this many
# standard deviations, since a long chain makes a slight spill of h significant.
_SIGNIFICANT = 5
_LEAST_SHIFT = 0.15
# A convention: a power of a parameter within this factor of 1 or -1 marks a missing Jacobian.
_JACOBIAN_WITHIN = 2
# A convention: where the tests have failed, the logged log density and one fitted to the draws
# alone differ in sign or scale if their correlation is this close and their slope is off by this.
_CLOSE_CORRELATION, _OUT_OF_SCALE = 0.7, 1.1
# A convention: with these stricter limits any failed test will do, or the core's at this score.
_VERY_CLOSE_CORRELATION, _FAR_OUT_OF_SCALE = 0.9, 1.5
_SUGGESTIVE = 2
# A convention: with fewer effective draws than this for each parameter, a whitening fits the draws
# too well to test them, and the parameters are only standardised.
_DRAWS_TO_WHITEN = 50
# A convention: the mean of n squared scores is too high past 1 + this / sqrt(n), which is four of
# its standard errors.
_OVERDISPERSED = 4 * np.sqrt(2)
# Tuned on benchmarks/chain_models.py: rows in no order get this many times the excess variance that
# the tests show, since the tests are few.
_UNORDERED_MARGIN = 1.5
# A convention: rows that seem to be worth this share of their number may have been shuffled.
_SEEMINGLY_INDEPENDENT = 0.5
# Derived: about a Gaussian peak, minus the log density has a gamma distribution, whose skewness
# times its standard deviation is 2 in any dimension. This range allows for other peaks.
_SKEW_OF_A_PEAK = (1, 4)
# Numerical: these bound the cost, and the sway of a heavy tail.
_BATCHES = 1024
_MOST_POINTS, _MOST_VALUES = 20_000, 1 << 20
_POINTS_PER_DRAW = 10
_MOST_DEVIATIONS = 4


class Fault(Enum):
    SIGN = auto()
    SCALE = auto()
    SHAPE = auto()


class Verdict(NamedTuple):
    fault: Fault | None
    steepness: float
    """The logged log density over the draws' own, roughly. It should be 1."""
    lacking_jacobian: list[int]
    """The parameters whose Jacobian is missing, or is there twice."""
    excess_variance: float
    """By this factor, 1 or more, the draws are noisier than their order suggests."""
    leak: float
    """The likely size of the bias in log Z, where the folds are then not independent."""


class _Discrepancies(NamedTuple):
    by_batch: Array
    """(batch, test): their mean estimates the discrepancy."""
    reference: Array
    """(point, test): g at draws from the references."""

    def along(self, directions: Array) -> _Discrepancies:
        return _Discrepancies(self.by_batch @ directions, self.reference @ directions)

    @property
    def mean(self) -> Array:
        return np.asarray(self.by_batch.mean(axis=0))

    @property
    def variances(self) -> tuple[Array, Array]:
        """Of `mean`: from the chains' draws, and from the references'."""
        own = np.array([variance_of_mean(series) for series in self.by_batch.T])
        return own, self.reference.var(axis=0) / len(self.reference)


def check(
    sample: Sample,
    folds: list[Fold],
    ratios: Ratios,
    are_logarithms: list[bool],
    is_dominated: bool,
    is_ordered: bool,
) -> Verdict:
    """`are_logarithms` marks the parameters that are logarithms of the chain's columns."""
    # A missing Jacobian of log x multiplies the density by x, which moves the mean of log x.
    takes_log = (sample.points.min(axis=0) > 0) & ~np.array(are_logarithms)
    found, frame = _discrepancies(sample, folds, ratios, takes_log)
    own, of_reference = found.variances
    shifts = found.mean / found.reference.std(axis=0)
    scores = np.abs(found.mean) / np.sqrt(own + of_reference)

    excesses = np.maximum((found.mean**2 - of_reference) / own, 0)
    excess = _excess_variance(excesses, scores, is_ordered)
    seems_independent = sample.effective > _SEEMINGLY_INDEPENDENT * len(sample.weight)
    may_be_shuffled = seems_independent or not is_ordered
    leak = leakage.bias(sample, folds, ratios.log_ratio, excess if may_be_shuffled else 1)
    excess *= 1 if is_ordered else _UNORDERED_MARGIN
    # A missing Jacobian hardly changes the sizes, so they show what else the errors lack.
    doubt = max(np.median(excesses[-len(takes_log) :]), 1) if is_ordered else excess

    is_off = ((scores > _SIGNIFICANT) & ~(np.abs(shifts) < _LEAST_SHIFT)).any()
    candidates = np.flatnonzero(takes_log | are_logarithms)
    lacking = _lacking_jacobian(found, frame, candidates, 1 if is_off else doubt)
    level = shifts[0] if scores[0] > _SUGGESTIVE and abs(shifts[0]) > _LEAST_SHIFT else 0
    if not (is_off or lacking or level or is_dominated):
        return Verdict(None, 1, [], excess, leak)

    logarithms = _logged(sample.points, takes_log)[:, candidates]
    correlation, steepness = _against_own_density(sample, folds[0].reference, logarithms)
    factor = max(abs(steepness), 1 / abs(steepness))
    # Too steep a density gives the core more than the draws do.
    has_other_level = level * (1 - steepness) > 0
    is_out_of_scale = (
        correlation > _CLOSE_CORRELATION and factor > _OUT_OF_SCALE and has_other_level and is_off
    )
    is_far_out = correlation > _VERY_CLOSE_CORRELATION and factor > _FAR_OUT_OF_SCALE
    fault = None
    if correlation < -_CLOSE_CORRELATION:
        fault = Fault.SIGN
    elif is_out_of_scale or (is_far_out and (has_other_level or is_off)):
        fault = Fault.SCALE
    elif (is_off or lacking) and not is_dominated:
        fault = Fault.SHAPE
    return Verdict(fault, steepness, lacking, excess, leak)


def _excess_variance(excesses: Array, scores: Array, is_ordered: bool) -> float:
    """The greater of the mean excess of the places and that of the sizes, and at least 1.

    Rows in order have an error of their own, which stands unless the scores refute it.
    """
    of_groups, scores = excesses[1:].reshape(2, -1).mean(axis=1), scores[1:].reshape(2, -1)
    is_refuted = (
        np.square(scores).mean(axis=1) > 1 + _OVERDISPERSED / np.sqrt(scores.shape[1])
    ).any()
    return max(float(of_groups.max()), 1.0) if is_refuted or not is_ordered else 1.0


def _logged(points: Array, takes_log: Array) -> Array:
    values = points.copy()
    values[:, takes_log] = np.log(np.abs(points[:, takes_log]))
    return values


def _discrepancies(
    sample: Sample, folds: list[Fold], ratios: Ratios, takes_log: Array
) -> tuple[_Discrepancies, Gaussian]:
    """The tests, in the order core, places, sizes; and the frame that whitens the parameters."""
    count = min(_MOST_POINTS, _MOST_VALUES // len(takes_log), _POINTS_PER_DRAW * len(sample.points))
    few = slice(None, None, 1 + len(sample.points) // _MOST_POINTS)
    frame = Gaussian.fit(_logged(sample.points[few], takes_log), sample.weight[few])
    if _DRAWS_TO_WHITEN * len(takes_log) > sample.effective:
        frame = Gaussian(frame.mean, np.diag(np.linalg.norm(frame.factor, axis=1)))

    def tests(points: Array, zone: Array) -> Array:
        places = frame.whitened(_logged(points, takes_log)).clip(
            -_MOST_DEVIATIONS, _MOST_DEVIATIONS
        )
        return np.column_stack([zone == Zone.CORE, places, np.abs(places)])

    rng, reference = np.random.default_rng(count), []
    fold_of = np.empty(len(sample.points), int)
    for index, fold in enumerate(folds):
        drawn, zone = fold.reference.draw(count // len(folds), rng)
        reference.append(tests(drawn[zone > Zone.FRINGE], zone[zone > Zone.FRINGE]))
        fold_of[fold.rows] = index
    expected = np.array([some.mean(axis=0) for some in reference])
    weight = sample.weight * np.exp(ratios.log_ratio - ratios.log_ratio.max())
    batches = np.array_split(np.arange(len(weight)), min(_BATCHES, len(weight) // 10))
    sums = [
        weight[rows] @ (tests(sample.points[rows], ratios.zone[rows]) - expected[fold_of[rows]])
        for rows in batches
    ]
    return _Discrepancies(np.array(sums) * len(sums) / weight.sum(), np.vstack(reference)), frame


def _lacking_jacobian(
    found: _Discrepancies, frame: Gaussian, candidates: Array, doubt: float
) -> list[int]:
    """The candidates x for which the draws follow the logged density times x, or over x.

    A factor exp(power . y) moves the mean of y by its covariance times the powers. They are
    estimated one by one, and as one power that all the candidates share.
    """
    if not len(candidates):
        return []
    dimension = len(frame.mean)
    shared = frame.factor[candidates].sum(axis=0)
    directions = np.zeros((1 + 2 * dimension, len(candidates) + 1))
    directions[1 : 1 + dimension, :-1] = np.linalg.inv(frame.factor)[:, candidates]
    directions[1 : 1 + dimension, -1] = shared / (shared @ shared)
    powers = found.along(directions)
    own, of_reference = powers.variances
    size, error = np.abs(powers.mean), np.sqrt(doubt * own + of_reference)
    is_lacking = (size > _SIGNIFICANT * error) & (np.maximum(size, 1 / size) < _JACOBIAN_WITHIN)
    return list(map(int, candidates[is_lacking[:-1] | is_lacking[-1] & ~is_lacking[:-1].any()]))


def _against_own_density(
    sample: Sample, reference: ReferenceDensity, logarithms: Array
) -> tuple[float, float]:
    """The correlation of the logged log density with one fitted to the draws alone, and its slope.

    Both are taken within each mode, and net of the `logarithms`, (draw, some), in which a missing
    Jacobian is linear.
    """
    rows = resampled_rows(sample.weight, min(len(sample.weight), _MOST_POINTS))
    products = np.zeros((2, 2))
    for mode in reference.modes:
        inside = rows[mode.boundaries.contain(sample.points[rows])]
        points = sample.points[inside]
        change = autoregression.fit(points, sample.effective * len(inside) / len(rows))
        changed, log_jacobian = change.forward(points)
        own = Gaussian.fit(changed).log_density(changed) + log_jacobian
        both = np.column_stack([own, sample.log_posterior[inside]])
        terms = np.column_stack([np.ones(len(inside)), logarithms[inside]])
        residuals = both - terms @ np.linalg.lstsq(terms, both)[0]
        products += residuals.T @ residuals
    return products[0, 1] / np.sqrt(products.diagonal().prod()), products[0, 1] / products[0, 0]


def looks_negated(log_density: Array, weight: Array) -> bool:
    """Whether a log likelihood or posterior, (draw), is skewed as minus one is about a peak.

    This needs no parameters. Unlike `check` it is no proof, so it serves only where the result is
    unreliable in any case.
    """
    centred = log_density - np.average(log_density, weights=weight)
    variance = np.average(centred**2, weights=weight)
    skewness = np.average(centred**3, weights=weight) / variance**1.5
    # The skewness of n Gaussian draws has a standard error of sqrt(6 / n).
    is_significant = skewness > _SIGNIFICANT * np.sqrt(6 / effective_size(log_density, weight))
    return bool(
        is_significant and _SKEW_OF_A_PEAK[0] < skewness * variance**0.5 < _SKEW_OF_A_PEAK[1]
    )
