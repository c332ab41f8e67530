"""The ladder that a run's logs give, checked against its fx.txt and used to mend it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from mevid.estimators.ladder import smc_variance
from mevid.estimators.ladder.populations import MOST_IN_A_BLOCK, Populations, anneal
from mevid.estimators.ladder.stepping_stones import stepping_stones
from mevid.model.runs import Ladder
from mevid.readers.odatse.log_files import TEMPERATURE
from mevid.readers.odatse.walk import RankPopulation, Walk
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spool import Spool

# Past this change in log Z between two resamplings, ODAT-SE's exp() loses digits and then all.
_SAFE_EXPONENT = 690
# Numerical: fx.txt agrees with the logs to this share, even if it was saved with six digits.
_PRINTED = 1e-5
# Numerical: small populations are taken together, up to this many walkers.
_WALKERS_AT_ONCE = 4096
_NO_PARENTS = "it needs each resampling's parents, which ODAT-SE does not write"


class Rebuilt(NamedTuple):
    ladder: Ladder
    variables: dict[str, Any]
    notes: list[str]
    finite_share: float
    """The share of the states at the first beta whose f is finite. Its log is part of log_z[1:]."""


def pamc(
    walks: list[Walk], spool: Spool, fx: Ladder | None, options: dict[str, Any], is_finished: bool
) -> Rebuilt:
    by_beta: defaultdict[float, list[RankPopulation]] = defaultdict(list)
    for walk in walks:
        for population in walk.populations if is_finished else _completed(walk, options):
            by_beta[population.beta].append(population)
    levels = [
        populations
        for _, populations in sorted(by_beta.items())
        if is_finished or len(populations) == len(walks)
    ]
    if not levels:
        raise MevidError("the run has not completed its first temperature yet.")
    beta = np.array([populations[0].beta for populations in levels])
    sizes = np.array(
        [sum(population.walkers.rows for population in populations) for populations in levels]
    )
    resampled = np.array(
        [all(population.resampled for population in populations) for populations in levels]
    )
    if fx:
        _require(fx.beta, beta, "temperatures")
        _require(fx.nreplica, sizes, "replicas")
        beta = fx.beta
    if np.diff(sizes)[~resampled[1:]].any():
        raise MevidError("the number of walkers changes without a resampling.")
    families = _Families(sizes, options)
    annealed = anneal(beta, resampled, map(families.labelled, _blocks(levels, sizes, spool)))
    moves = [
        sum(population.steps * population.walkers.rows for population in populations)
        for populations in levels
    ]
    acceptance = (
        np.array([sum(population.accepted for population in populations) for populations in levels])
        / moves
    )

    variables = annealed._asdict()
    columns = {name: variables.pop(name) for name in ("fx_mean", "fx_error", "nreplica", "log_z")}
    ladder, notes = Ladder(beta=beta, acceptance=acceptance, **columns), []
    if fx:
        log_z = _mended_log_z(fx.log_z, ladder.log_z + fx.log_z[0], annealed.resampling_events)
        ladder = fx._replace(log_z=log_z)
        if not np.isfinite(fx.log_z).all():
            notes.append("Column 5 of fx.txt underflowed, and log_z is rebuilt from the logs.")
    if annealed.stale_share.any():
        notes.append(
            "This version of ODAT-SE left f stale after resampling, which biases column 5."
        )
    from_beta0 = was_resampled_at_start(walks, ladder, options)
    events = annealed.resampling_events + from_beta0
    reason = smc_variance.population_obstacle(sizes) or smc_variance.skipping_obstacle(events)
    if not reason and np.isnan(annealed.initial_family_ess).any():
        reason = "it needs the ancestors in result.txt"
    variance = smc_variance.lee_whiteley(annealed.initial_family_ess, sizes, events)
    variables |= {
        "resampling_events": events,
        "total_resampling_events": events[-1],
        "resampling_scheme": "poisson" if families.is_varied else "multinomial",
        "variance_lee_whiteley": np.full(len(beta), np.nan) if reason else variance,
        "lee_whiteley_reason": reason,
        "fixed_lag_reason": _NO_PARENTS,
        "unfinished": not is_finished and len(beta) != options.get("Tnum"),
    }
    first_f = spool.get([population.walkers for population in levels[0]])[:, 0]
    return Rebuilt(ladder, variables, notes, float(np.isfinite(first_f).mean()))


def _blocks(levels: list[list[RankPopulation]], sizes: Array, spool: Spool) -> Iterator[Array]:
    """(tstep, walker, column), for consecutive temperatures that have one number of walkers."""
    for size, group in groupby(zip(sizes.tolist(), levels, strict=True), lambda pair: pair[0]):
        alike = [level for _, level in group]
        count = min(1 + _WALKERS_AT_ONCE // size, MOST_IN_A_BLOCK)
        for start in range(0, len(alike), count):
            rows = spool.get(
                [one.walkers for level in alike[start : start + count] for one in level]
            )
            yield rows.reshape(-1, size, rows.shape[1])


def was_resampled_at_start(walks: list[Walk], ladder: Ladder, options: dict[str, Any]) -> bool:
    """Whether the run used anneal_from_beta0, so that its step 0 is no longer the prior's draw."""
    if not walks[0].header.is_pamc or ladder.beta[0] == 0:
        return False
    repeated = any(len(np.unique(walk.start[:, -1])) < len(walk.start) for walk in walks)
    return bool(options.get("anneal_from_beta0") or ladder.log_z[0] != 0 or repeated)


class _Families:
    """Withholds ancestors that are not time-zero families, and notices ranks that are missing."""

    def __init__(self, sizes: Array, options: dict[str, Any]) -> None:
        self.size = sizes[0]
        self.is_varied = sizes.min() != sizes.max() or not options.get("fix_num_replicas", True)

    def labelled(self, walkers: Array) -> Populations:
        f, first_f, place, family = np.ascontiguousarray(walkers.transpose(2, 0, 1))
        # Where the solver failed, a walker has no weight.
        f = np.where(np.isnan(f), np.inf, f)
        if self.is_varied:
            return Populations(f, first_f, place, np.full(f.shape, np.nan))
        if ((family < 0) | (family >= self.size)).any():
            raise MevidError("some walkers descend from a rank whose folder is missing.")
        return Populations(f, first_f, place, family)


def _completed(walk: Walk, options: dict[str, Any]) -> list[RankPopulation]:
    """The last temperature counts only if it has all the steps that the others had."""
    *earlier, last = walk.populations
    expected = options.get("numsteps_annealing") or (earlier[-1].steps if earlier else np.inf)
    is_whole = walk.steps and last.steps == expected
    return walk.populations if is_whole else earlier


def _mended_log_z(printed: Array, rebuilt: Array, events: Array) -> Array:
    """Column 5 for as long as it was safe from underflow, and the rebuilt values after that."""
    since = np.searchsorted(events, np.append(0, events[:-1]))
    exponent = np.abs(rebuilt - rebuilt[since])
    safe = np.logical_and.accumulate(exponent < _SAFE_EXPONENT)
    _require(printed[safe], rebuilt[safe], "log Z", 1e-6)
    return np.where(safe | np.isclose(printed, rebuilt, rtol=1e-12), printed, rebuilt)


def exchange(
    walks: list[Walk], spool: Spool, fx: Ladder | None, options: dict[str, Any], is_finished: bool
) -> Rebuilt:
    header, steps = walks[0].header, min(walk.steps for walk in walks)
    beta = np.sort(header.beta(np.concatenate([walk.start[:, TEMPERATURE] for walk in walks])))
    pieces = [piece for walk in walks for piece in walk.states]
    # The logs tell, since mean f need not show it in a short or narrow ladder.
    swapped = bool(fx and header.is_beta and _are_close(fx.beta, np.sort(1 / beta)))
    if fx:
        _require(fx.beta, np.sort(1 / beta) if swapped else beta, "temperatures")
        fx = Ladder(*(column[::-1] for column in fx)) if swapped else fx
    if any(walk.has_non_finite_state for walk in walks):
        # One such state spoils ODAT-SE's sums, or at least its mean.
        fx = None
    hottest = np.zeros(steps)
    for rows in (spool.get([piece]) for piece in pieces):
        if not np.isin(rows[:, 1], beta).all():
            raise MevidError("the walkers visit temperatures of a rank whose folder is missing.")
        rows = rows[(rows[:, 1] == beta[0]) & (rows[:, 0] < steps)]
        hottest[rows[:, 0].astype(int)] = rows[:, 2]
    planned = options.get("numsteps", steps)
    first = int(min(options.get("numsteps_thermalization", 0.1 * planned), steps // 2))
    # fx.txt counts twice the steps that a resumed run logged twice.
    comparable = None if any(walk.was_resumed for walk in walks) else fx
    if comparable:
        # The thermalisation that fx.txt used is the one that gives its mean.
        means = np.cumsum(hottest[::-1])[::-1] / np.arange(steps, 0, -1)
        if not np.isclose(means[first], comparable.fx_mean[0], rtol=1e-9):
            first = int(np.abs(means - comparable.fx_mean[0]).argmin())
    states = (spool.get([piece]) for piece in pieces)
    stones = stepping_stones((rows[np.isfinite(rows[:, 2])] for rows in states), beta, first, steps)
    # Only at beta = 0 does a walker belong where f is not finite. Elsewhere it is on its way out.
    finite_share = float(np.isfinite(hottest[first:]).mean()) if beta[0] == 0 else 1.0
    stones.log_z[1:] += np.log(finite_share)
    count = np.full(len(beta), len(beta))
    ladder = Ladder(beta, stones.fx_mean, stones.fx_error, count, stones.log_z, stones.acceptance)
    notes = []
    if comparable:
        _require(comparable.fx_mean, stones.fx_mean, "mean f")
    if fx:
        ladder = fx._replace(beta=beta, log_z=stones.log_z) if swapped else fx
    if swapped:
        notes.append("fx.txt has T and beta swapped, so the ladder is rebuilt from the logs.")
    reason = "it needs a resampled population, and this is an exchange run"
    variables = {
        "variance_batches": stones.variance_batches,
        "opening_sha256": walks[0].opening_sha256,
        "lee_whiteley_reason": reason,
        "fixed_lag_reason": reason,
        "unfinished": not is_finished and steps < planned,
    }
    if len(beta) == 1:
        notes.append(
            "The run has one replica, and so one temperature. Without MPI, nreplica_per_proc must "
            "give their number."
        )
    return Rebuilt(ladder, variables, notes, finite_share)


def _are_close(printed: Array, logged: Array) -> bool:
    return len(printed) == len(logged) and bool(np.allclose(printed, logged, _PRINTED, atol=0))


def _require(printed: Array, logged: Array, what: str, slack: float = 0) -> None:
    if len(printed) != len(logged):
        raise MevidError(f"they hold {len(logged)} {what}, where fx.txt has {len(printed)}.")
    if (printed == logged).all():
        return
    differs = ~np.isclose(printed, logged, _PRINTED, slack)
    if differs.any():
        row = differs.argmax()
        raise MevidError(
            f"they give {logged[row]:g} for the {what} at Tstep {row}, where fx.txt has "
            f"{printed[row]:g}."
        )
