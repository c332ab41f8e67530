"""Z(beta) from every point at which the sampler evaluated f.

The proposals y are an importance sample: Z(beta) = mean of exp(-beta f(y)) / q(y), where q is
the density in `proposal_density`. Surfaces fitted to the lowest points act as control variates
(`control_variate`), and carry the estimate to temperatures that no proposal resolves.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mevid.estimators.common import pareto
from mevid.estimators.common.estimate import Estimate, best_of
from mevid.estimators.common.region import Region
from mevid.estimators.recycling import control_variate, density_of_states, surface
from mevid.estimators.recycling.proposal_density import density
from mevid.support.arrays import Array
from mevid.support.threads import Workers

MOST_PARAMETERS = 32
"""Past this, no affordable number of proposals covers a posterior."""

_TAIL = 200
_TAIL_BETAS = 64
_FIT_POINTS = 4000
_SLOPE_POINTS = 200
_FEWEST_EFFECTIVE = 15


@dataclass(frozen=True)
class Proposals:
    """Rows of (f, point, parent), in batches that each span the whole run in order of time."""

    batch: Callable[[int], Array]
    batches: int
    walkers: int


class Recycled(NamedTuple):
    """For each beta. log Z is the integral over the region, not divided by its volume."""

    plain: Estimate
    with_surface: Estimate
    effective_points: Array
    pareto_k: Array


class _Frame(NamedTuple):
    """Coordinates in steps from the lowest point, with periodic parameters centred on it."""

    origin: Array
    step: Array
    region: Region

    def scaled(self, points: Array) -> Array:
        centred = self.region.wrapped(points, self.origin - self.region.period / 2)
        return np.asarray((centred - self.origin) / self.step)

    def allowed(self, scaled: Array) -> Array:
        half_period = np.where(self.region.periodic, self.region.period / self.step / 2, np.inf)
        in_one_period = (np.abs(scaled) <= half_period).all(axis=1)
        return np.asarray(in_one_period & self.region.contains(scaled * self.step + self.origin))


def recycle(
    proposals: Proposals, step: Array, region: Region, beta: Array, workers: Workers
) -> Recycled:
    """The result does not depend on the number of threads in `workers`."""
    dimension = len(step)
    lowest, count = _lowest(proposals, dimension)
    frame = _Frame(lowest[0, 1:], step, region)
    bins = density_of_states.Bins(float(lowest[0, 0]), float(beta.max()))
    # Seeded from the data, so that runs are reproducible and yet independent of each other.
    seed = zlib.crc32(lowest[:16].tobytes())

    def prepare(level: tuple[Array, float]) -> control_variate.Correction | None:
        rows, ceiling = level
        fitted = surface.fit(frame.scaled(rows[:, 1:]), rows[:, 0], ceiling)
        if not fitted or np.isfinite(fitted.evaluate(excluded)[0]).any():
            return None
        rng = np.random.default_rng([seed, len(rows)])
        return control_variate.prepare(fitted, frame.allowed, bins, count, rng)

    fair = proposals.batch(0)[:, : 1 + dimension]
    # Where f is infinite inside the region, there is a boundary that no surface would know of.
    excluded = frame.scaled(fair[~np.isfinite(fair[:, 0]), 1:])
    excluded = excluded[frame.allowed(excluded)]
    levels = _levels(lowest, fair, proposals.batches)
    corrections = [correction for correction in workers.map(prepare, levels) if correction]
    tail_steps = np.unique(np.linspace(0, len(beta) - 1, _TAIL_BETAS).round().astype(int))

    def weigh(index: int) -> tuple[list[Array], list[Array]]:
        rows = proposals.batch(index)
        f, points = rows[:, 0], frame.scaled(np.asfortranarray(rows[:, 1 : 1 + dimension]))
        parents = frame.scaled(np.asfortranarray(rows[:, 1 + dimension :]))
        mixture, isolation = density(parents, points, region.period / step, proposals.walkers)
        inside = np.flatnonzero(np.isfinite(f))
        f, points = np.minimum(f[inside], 1e100), points.T[:, inside].T
        weight = (2 * np.pi) ** (dimension / 2) / count / mixture[inside]
        isolated = weight * isolation[inside]
        sums = [bins.histograms(f, weight, weight**2, isolated)]
        sums += [correction.histograms(points, f, weight) for correction in corrections]
        workers.advance(1)
        log_weight, excess = np.log(weight), f - bins.origin
        return sums, [pareto.largest(log_weight - b * excess, _TAIL) for b in beta[tail_steps]]

    weighed = workers.map(weigh, range(proposals.batches))
    totals, tails = next(weighed)
    for sums, more in weighed:
        totals = [total + part for total, part in zip(totals, sums, strict=True)]
        tails = [
            pareto.largest(np.concatenate(two), _TAIL) for two in zip(tails, more, strict=True)
        ]

    plain = control_variate.Plain.of(totals[0], beta, count, dimension)
    pareto_k = np.interp(np.arange(len(beta)), tail_steps, [pareto.tail_index(t) for t in tails])
    surfaces = [c.estimate(sums, plain) for c, sums in zip(corrections, totals[1:], strict=True)]
    # Among many effective points even the largest weights are small, whatever their distribution.
    is_heavy = (pareto_k > pareto.TOO_HEAVY) & (plain.effective < 2 * _TAIL)
    alone = plain.estimate().where(plain.effective > _FEWEST_EFFECTIVE)
    alone = alone._replace(noise=alone.noise * np.where(is_heavy, 1.5, 1))

    is_enclosed = _is_enclosed(frame.scaled(lowest[:, 1:]), lowest[:, 0], frame.scaled(fair[:, 1:]))

    def absolute(estimate: Estimate) -> Estimate:
        estimate = estimate.where(np.array(is_enclosed))
        log_z = estimate.log_z + np.log(step).sum() - beta * bins.origin
        return estimate._replace(log_z=log_z, fx_mean=estimate.fx_mean + bins.origin)

    with_surface = best_of(surfaces)[0] if surfaces else Estimate.unknown(beta.shape)
    return Recycled(absolute(alone), absolute(with_surface), plain.effective, pareto_k)


def _lowest(proposals: Proposals, dimension: int) -> tuple[Array, int]:
    """The lowest rows of (f, point) in order, and the number of all proposals."""
    lowest, count = np.empty((0, 1 + dimension)), 0
    for rows in map(proposals.batch, range(proposals.batches)):
        count += len(rows)
        limit = lowest[-1, 0] if len(lowest) == 2 * _FIT_POINTS else np.inf
        lowest = np.concatenate([lowest, rows[rows[:, 0] < limit, : 1 + dimension]])
        lowest = lowest[np.argsort(lowest[:, 0])[: 2 * _FIT_POINTS]]
    return lowest, count


def _is_enclosed(lowest: Array, f: Array, fair: Array) -> bool:
    """Whether any proposal went on downhill past the lowest point, which is at the origin.

    If none did, the walkers were still descending when the run ended, and most of the mass may
    lie further on. At a boundary, the proposals that crossed it count.
    """
    near, f = lowest[:_SLOPE_POINTS], f[:_SLOPE_POINTS]
    slope = np.linalg.lstsq(near - near.mean(axis=0), (f - f[0]).clip(max=1e100))[0]
    points = np.concatenate([lowest, fair])
    points = points[np.square(points).sum(axis=1) < 16 + 4 * points.shape[1]]
    return bool((points @ -slope >= np.linalg.norm(slope) / 2).any())


def _levels(lowest: Array, fair: Array, thinning: int) -> list[tuple[Array, float]]:
    """Points and a ceiling for up to three surfaces, from the bottom of the peak to its skirts.

    `fair` is one in `thinning` of all rows, and stands in for them past the `lowest`.
    """
    fair = fair[np.isfinite(fair[:, 0]) & (fair[:, 0] > lowest[-1, 0])]
    rows = np.concatenate([lowest, fair[np.argsort(fair[:, 0])]])
    rank = np.concatenate([np.arange(len(lowest)), len(lowest) + thinning * np.arange(len(fair))])
    fewest, most = 2 * surface.fewest_points(rows.shape[1] - 1), 0.6 * rank[-1]
    if most < fewest:
        return []
    levels = []
    for top in np.geomspace(most, fewest, min(3, 1 + int(np.log10(most / fewest) * 1.5))):
        # Half the points are spread evenly in rank, and half lean to the bottom.
        wanted = np.append(
            np.linspace(0, top, _FIT_POINTS // 2), np.geomspace(1, top, _FIT_POINTS // 2)
        )
        chosen = np.unique(np.searchsorted(rank, wanted))
        levels.append((rows[chosen], float(rows[np.searchsorted(rank, 0.7 * top), 0])))
    return levels
