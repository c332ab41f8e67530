"""Z(beta) from every point at which the sampler evaluated f."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from mevid.estimators.common import pareto
from mevid.estimators.common.estimate import Estimate, best_of
from mevid.estimators.common.region import Region
from mevid.estimators.recycling import (
    control_variate,
    density_of_states,
    descent,
    hidden_mass,
    levels,
    surface,
    weighted_sample,
)
from mevid.estimators.recycling.control_variate import Correction
from mevid.estimators.recycling.plain_sum import Plain
from mevid.estimators.recycling.proposal_density import density
from mevid.support.arrays import Array
from mevid.support.threads import Workers

# A convention: past this, no affordable number of proposals covers a posterior.
MOST_PARAMETERS = 32

# Tuned on benchmarks/odatse_problems.py: the plain sum needs this effective sample size.
_FEWEST_EFFECTIVE = 15
# Tuned on benchmarks/odatse_problems.py: heavy-tailed weights raise its noise by this factor,
# unless so many points are effective that even the largest weights are small.
_HEAVY_TAIL_NOISE_FACTOR = 1.5
_EFFECTIVE_DESPITE_TAIL = 400
# A convention: the Pareto index is fitted to this many of the largest weights, at this many betas,
# and interpolated between them.
_TAIL = 200
_TAIL_BETAS = 64
# Numerical: this many of the lowest rows are kept, and the first few give the seed.
_LOWEST_ROWS = 2 * levels.FIT_POINTS
_SEED_ROWS = 16


@dataclass(frozen=True)
class Proposals:
    """Rows that begin with (f, point, parent), in batches that each span the whole run.

    A batch is (proposal, column), in order of time. f is infinite outside the region.
    """

    batch: Callable[[int], Array]
    batches: int
    walkers: int
    widths: Callable[[int], Array] | None = None
    """If the step changed during the run, that of each proposal in a batch."""


class Recycled(NamedTuple):
    """Arrays are (beta). log Z is the integral over the region, not divided by its volume."""

    plain: Estimate
    with_surface: Estimate
    effective_points: Array
    pareto_k: Array
    hidden_share: Array
    sample: weighted_sample.WeightedSample


class _Frame(NamedTuple):
    """Coordinates in steps from the lowest point, with periodic parameters centred on it."""

    origin: Array
    step: Array
    region: Region

    def scaled(self, points: Array) -> Array:
        """Each parameter is contiguous in the result, which makes sums over parameters fast."""
        centred = self.region.wrapped(
            np.asfortranarray(points), self.origin - self.region.period / 2
        )
        return np.asarray((centred - self.origin) / self.step)

    def allowed(self, scaled: Array) -> Array:
        inside = self.region.contains(scaled * self.step + self.origin)
        for axis in np.flatnonzero(self.region.periodic):
            inside &= np.abs(scaled[:, axis]) <= self.region.period[axis] / self.step[axis] / 2
        return inside


class _Survey(NamedTuple):
    """What a first pass over the proposals shows. Rows are (f, point)."""

    lowest: Array
    """The lowest rows, in order."""
    fair: Array
    """A fair sample of all the rows."""
    proposals: int
    frame: _Frame
    bins: density_of_states.Bins
    seed: int
    """From the data, so that runs are reproducible and yet independent of each other."""


class _Sums(NamedTuple):
    """What is kept of the weighted proposals."""

    histograms: list[list[Array]]
    """Those of f, and then those of each surface."""
    tails: list[Array]
    """The largest log weights, at each of some betas."""
    candidates: weighted_sample.Candidates

    def added(self, other: _Sums) -> _Sums:
        histograms = zip(self.histograms, other.histograms, strict=True)
        tails = zip(self.tails, other.tails, strict=True)
        return _Sums(
            [list(map(density_of_states.added, *two, strict=True)) for two in histograms],
            [pareto.largest(np.concatenate(two), _TAIL) for two in tails],
            weighted_sample.merge(self.candidates, other.candidates),
        )


def recycle(
    proposals: Proposals, step: Array, region: Region, beta: Array, workers: Workers
) -> Recycled:
    """Markov chain importance sampling (Schuster and Klebanov 2021, J. Comput. Graph. Stat. 30).

        Z(beta) = sum_i w[i] exp(-beta f(y[i])),    w[i] = 1 / (N q(y[i]))

    The y are all N proposals, accepted or not, and q is the mixture of the Gaussians that they were
    drawn from (`proposal_density`). `step` is (parameter), the Gaussians' standard deviations, and
    `beta` is (beta). `plain_sum` gives the errors.

    The rest is mevid's own. Polynomials fitted to the lowest points act as control variates
    (`control_variate`), and carry the estimate to temperatures that no proposal resolves; at each
    beta the one with the least error is taken. No estimate holds if the walkers were still
    descending (`descent`). `hidden_mass` says what the basins that they left may hold. The result
    does not depend on the number of threads in `workers`.
    """
    survey = _survey(proposals, step, region, float(beta.max()))
    corrections = _corrections(survey, proposals.batches, workers)
    tail_steps = np.unique(np.linspace(0, len(beta) - 1, _TAIL_BETAS).round().astype(int))

    def weigh(index: int) -> _Sums:
        sums = _weigh(proposals, index, survey, corrections, beta[tail_steps])
        workers.advance(1)
        return sums

    sums = reduce(_Sums.added, workers.map(weigh, range(proposals.batches)))
    plain = Plain.of(sums.histograms[0], beta, survey.proposals, len(step))
    tail_indices = pareto.tail_indices(np.array(sums.tails))
    pareto_k = np.interp(np.arange(len(beta)), tail_steps, tail_indices)
    is_heavy = (pareto_k > pareto.TOO_HEAVY) & (plain.effective < _EFFECTIVE_DESPITE_TAIL)
    alone = plain.estimate().where(plain.effective > _FEWEST_EFFECTIVE)
    alone = alone._replace(noise=alone.noise * np.where(is_heavy, _HEAVY_TAIL_NOISE_FACTOR, 1))
    pairs = zip(corrections, sums.histograms[1:], strict=True)
    surfaces = [correction.estimate(histograms, plain) for correction, histograms in pairs]
    with_surface, choice = best_of(surfaces or [Estimate.unknown(beta.shape)])

    frame, origin, lowest = survey.frame, survey.bins.origin, survey.lowest
    fair_points, nominated = frame.scaled(survey.fair[:, 1:]), sums.candidates
    sides = hidden_mass.find_side_basins(
        survey.fair[:, 0] - origin,
        fair_points,
        frame.scaled(nominated.rows[:, 1:]),
        nominated.weight,
        beta,
    )
    # What is hidden from the best surface where one holds, and otherwise from the plain sum.
    hidden = sides.hidden_share(alone.log_z)
    for index, one in enumerate(corrections):
        if (is_chosen := (choice == index) & np.isfinite(with_surface.noise)).any():
            hidden[is_chosen] = sides.hidden_share(with_surface.log_z, one.surface)[is_chosen]
    is_enclosed = descent.is_enclosed(frame.scaled(lowest[:, 1:]), lowest[:, 0], fair_points)

    def absolute(estimate: Estimate) -> Estimate:
        estimate = estimate.where(np.array(is_enclosed))
        log_z = estimate.log_z + np.log(step).sum() - beta * origin
        return estimate._replace(log_z=log_z, fx_mean=estimate.fx_mean + origin)

    sample = weighted_sample.finish(nominated, np.log(step).sum())
    return Recycled(
        absolute(alone), absolute(with_surface), plain.effective, pareto_k, hidden, sample
    )


def _survey(proposals: Proposals, step: Array, region: Region, coldest_beta: float) -> _Survey:
    lowest, count = _lowest(proposals, len(step))
    return _Survey(
        lowest,
        proposals.batch(0)[:, : 1 + len(step)],
        count,
        _Frame(lowest[0, 1:], step, region),
        density_of_states.Bins(float(lowest[0, 0]), coldest_beta),
        seed=zlib.crc32(lowest[:_SEED_ROWS].tobytes()),
    )


def _corrections(survey: _Survey, batches: int, workers: Workers) -> list[Correction]:
    """A surface and its integral, for each level of f at which one can be fitted."""
    frame, fair = survey.frame, survey.fair
    # Where f is infinite inside the region, there is a boundary that no surface would know of.
    excluded = frame.scaled(fair[~np.isfinite(fair[:, 0]), 1:])
    excluded = excluded[frame.allowed(excluded)]

    def prepare(level: tuple[Array, float]) -> Correction | None:
        rows, ceiling = level
        fitted = surface.fit(frame.scaled(rows[:, 1:]), rows[:, 0], ceiling)
        if not fitted or np.isfinite(fitted.evaluate(excluded)[0]).any():
            return None
        rng = np.random.default_rng([survey.seed, len(rows)])
        return control_variate.prepare(fitted, frame.allowed, survey.bins, survey.proposals, rng)

    return list(filter(None, workers.map(prepare, levels.choose(survey.lowest, fair, batches))))


def _weigh(
    proposals: Proposals,
    index: int,
    survey: _Survey,
    corrections: list[Correction],
    tail_betas: Array,
) -> _Sums:
    """The sums over one batch."""
    frame, bins, dimension = survey.frame, survey.bins, len(survey.frame.step)
    rows = proposals.batch(index)
    f, points = rows[:, 0], frame.scaled(rows[:, 1 : 1 + dimension])
    parents = frame.scaled(rows[:, 1 + dimension : 1 + 2 * dimension])
    widths = proposals.widths(index) / frame.step if proposals.widths else None
    period = frame.region.period / frame.step
    mixture, isolation = density(parents, points, period, proposals.walkers, widths)
    inside = np.flatnonzero(np.isfinite(f))
    f, points = np.minimum(f[inside], descent.LARGEST_F), points.T[:, inside].T
    weight = (2 * np.pi) ** (dimension / 2) / survey.proposals / mixture[inside]
    histograms = [bins.histograms(f, weight, weight**2, weight * isolation[inside])]
    histograms += [correction.histograms(points, f, weight) for correction in corrections]
    log_weight, excess = np.log(weight), f - bins.origin
    tails = [pareto.largest(log_weight - beta * excess, _TAIL) for beta in tail_betas]
    rng = np.random.default_rng([survey.seed, 0, index])
    nominated = weighted_sample.nominate(rows[inside, : 1 + dimension], weight, rng)
    return _Sums(histograms, tails, nominated)


def _lowest(proposals: Proposals, dimension: int) -> tuple[Array, int]:
    """The lowest rows of (f, point) in order, and the number of all proposals."""
    lowest, count = np.empty((0, 1 + dimension)), 0
    for rows in map(proposals.batch, range(proposals.batches)):
        count += len(rows)
        limit = lowest[-1, 0] if len(lowest) == _LOWEST_ROWS else np.inf
        lowest = np.concatenate([lowest, rows[rows[:, 0] < limit, : 1 + dimension]])
        lowest = lowest[np.argsort(lowest[:, 0])[:_LOWEST_ROWS]]
    return lowest, count
