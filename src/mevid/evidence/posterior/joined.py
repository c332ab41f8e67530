"""A model's chains as one sample: which runs and parameters take part, and whether they agree."""

import zlib
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from mevid.estimators.chains import convergence
from mevid.estimators.chains.convergence import Diagnosis
from mevid.estimators.chains.sample import are_multiplicities
from mevid.estimators.common.logspace import kish_size
from mevid.evidence.posterior import chain_parameters
from mevid.evidence.posterior.chain_parameters import Stated
from mevid.evidence.posterior.chains import Chains
from mevid.evidence.posterior.draws import Draws
from mevid.model.identity import is_repeat
from mevid.model.runs import Runs
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing
from mevid.support.threads import Workers


class Joined(NamedTuple):
    runs: list[int]
    """Those that take part."""
    draws: Draws
    lengths: Array
    """(chain)"""
    run_of_chain: Array
    stated: Stated
    parameters: list[str]
    """Empty if they are not known."""
    is_ordered: bool
    """Whether the rows of every chain are in the order of time."""
    divergent_share: float
    """Of a Hamiltonian sampler's transitions."""

    @property
    def columns(self) -> list[str]:
        """The columns that the parameters come from, in the order of the source."""
        return sorted(map(self.draws.column_name, self.parameters), key=self.draws.names.index)

    def positions(self, points: Array) -> Array:
        """(point, parameter), as the values that `columns` would have."""
        names = list(map(self.draws.column_name, self.parameters))
        values = np.array(points, order="C")
        are_logarithms = np.not_equal(names, self.parameters)
        values[:, are_logarithms] = np.exp(values[:, are_logarithms])
        return np.take(values, [names.index(column) for column in self.columns], axis=1)

    def digest(self) -> str:
        """Of all that an estimate from these draws depends on."""
        import xxhash

        digest = xxhash.xxh3_128("\n".join(self.parameters).encode(errors="backslashreplace"))
        columns = [self.draws.sample[:, self.draws.names.index(name)] for name in self.columns]
        for values in (self.lengths, self.draws.log_posterior, *columns):
            digest.update(values.astype("<f8").tobytes())
        # These may have been scaled, which another processor could round otherwise.
        digest.update(self.draws.weight.astype("<f4").tobytes())
        return digest.hexdigest()


class Convergence(NamedTuple):
    """The first entry is that of the logged density, and the others are the parameters'."""

    diagnoses: list[Diagnosis]

    @property
    def r_hat(self) -> float:
        return float(np.fmax.reduce([one.r_hat for one in self.diagnoses]))

    @property
    def sizes(self) -> Array:
        return np.array([np.fmin(one.bulk_size, one.folded_size) for one in self.diagnoses])

    @property
    def effective(self) -> float:
        """The least effective size, or 1 if nothing varies."""
        return float(np.nan_to_num(np.fmin.reduce(self.sizes), nan=1.0))


def named_parameters(runs: Runs) -> list[str]:
    return [name for name in runs["parameters_option"].item().split("\n") if name]


def log_shift(runs: Runs) -> float:
    """What the logged density lacks: a flat prior's 1 / volume, or what `integrate` found."""
    offset = float(runs.arrays.get("bridge_offset", 0))
    if offset and runs["volume_given"]:
        raise MevidError(
            "the constants of the density are those of the function that was integrated, so "
            f"{argument('volume')} would count the prior twice. Leave it out."
        )
    return offset - float(np.log(runs["volume"]))


def join_usable(runs: Runs, chains: list[Chains]) -> Joined:
    """The runs that have the same parameters as most of the draws; all, if none has any.

    Parameters are chosen for all the runs of which their readers say the same. A file that shows
    none takes those of the rest, since the cause may be that its chain is stuck.
    """
    groups = defaultdict(list)
    distinct = np.flatnonzero(~is_repeat(runs)).tolist()
    for run in distinct:
        draws, row = chains[run].draws, chains[run].kept[0][0]
        _check_volume(runs, draws)
        logged = (draws.log_likelihood[row], draws.log_posterior[row])
        groups[Stated.of(runs, run), *np.isfinite(logged)].append(run)
    usable: dict[tuple[str, ...], list[Joined]] = defaultdict(list)
    for members in groups.values():
        joined = join(runs, chains, members, [])
        chosen = chain_parameters.choose(joined.draws, joined.stated, named_parameters(runs))
        if np.isfinite(joined.draws.log_posterior).all() and not joined.stated.gelfand_dey_reason:
            usable[tuple(chosen)].append(joined._replace(parameters=chosen))
    undecided = usable.pop((), [])
    if not usable:
        return joined if len(groups) == 1 else join(runs, chains, distinct, [])
    first, *others = max(usable.values(), key=lambda some: sum(one.lengths.sum() for one in some))
    if len(first.parameters) > limits.CHAIN_PARAMETERS:
        raise MevidError(
            f"{first.draws.label}: has {len(first.parameters):,} parameters, past the limit of "
            f"{limits.CHAIN_PARAMETERS:,} for an evidence from posterior draws. Integrate some of "
            "them out, or use stepping-stone sampling or SMC."
        )
    others += [one for one in undecided if one.stated.density_space == first.stated.density_space]
    members = [run for one in (first, *others) for run in one.runs]
    return join(runs, chains, members, first.parameters) if others else first


def _check_volume(runs: Runs, draws: Draws) -> None:
    if runs["volume_given"] and draws.log_prior[np.isfinite(draws.log_prior)].any():
        raise MevidError(
            f"{draws.label}: its log prior is not 0, so {argument('volume')} would count the "
            "prior twice. Leave it out."
        )


def join(runs: Runs, chains: list[Chains], members: list[int], parameters: list[str]) -> Joined:
    """In an order that depends on the draws alone, and not on the order of the runs."""

    def key(run: int, rows: Array) -> int:
        return zlib.crc32(chains[run].draws.traces[-1][rows[-1]].tobytes())

    pairs = sorted(
        ((run, rows) for run in members for rows in chains[run].kept), key=lambda pair: key(*pair)
    )
    scales = {run: _weight_scale(chains[run].draws.weight[chains[run].rows]) for run in members}
    parts = [(chains[run].draws, rows) for run, rows in pairs]
    fields: dict[str, Any] = {
        name: np.concatenate([getattr(draws, name)[rows] for draws, rows in parts])
        for name in ("log_likelihood", "log_prior", "log_posterior", "weight", "sample")
    }
    lengths, run_of_chain = np.array([(len(rows), run) for run, rows in pairs]).T
    fields["weight"] *= np.repeat([scales[run] for run in run_of_chain], lengths)
    draws = parts[0][0]._replace(label=listing(runs["run"][members]), **fields)
    stated, is_ordered = Stated.of(runs, members[0]), all(chains[run].is_ordered for run in members)
    shares = np.nan_to_num(runs.optional("divergent_share")[run_of_chain])
    divergent = float(np.average(shares, weights=lengths))
    return Joined(members, draws, lengths, run_of_chain, stated, parameters, is_ordered, divergent)


def _weight_scale(weight: Array) -> float:
    """Multiplicities stay. Importance weights have no scale of their own, and get their worth."""
    return 1.0 if are_multiplicities(weight) else float(kish_size(weight) / weight.sum())


def diagnose(joined: Joined, points: Array, workers: Workers) -> Convergence:
    """`points` is (draw, parameter)."""
    halves = convergence.split(joined.draws.weight, joined.lengths)
    quantities = [joined.draws.traces[0], *points.T]
    return Convergence(list(workers.map(lambda one: convergence.diagnose(one, halves), quantities)))
