"""ArviZ's groups of variables on (chain, draw, ...), from a netCDF file or an object in memory."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.arrays import provenance_of
from mevid.readers.arviz_groups import Group, groups_of_file, groups_of_object
from mevid.readers.chains import divergences, emcee, hamiltonian
from mevid.readers.chains.chain import Chain, chain_runs, notes_on
from mevid.readers.chains.free_parameters import Parameters
from mevid.readers.chains.hamiltonian import Density
from mevid.readers.chains.variables import as_columns, element_names, summed_terms
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import NOT_HDF5, Answer, Claim, Likeness, Objection
from mevid.readers.smc import pymc
from mevid.readers.source import Source
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.text import listing
from mevid.support.threads import Workers

FORMAT = "arviz"
_PROGRAMS = ("stan", "pymc", "numpyro", "emcee")
# The second is nutpie's.
_NAMES_OF_LP = ["lp", "logp"]
_HAMILTONIAN_STATISTICS = {"diverging", "energy", "step_size", "tree_depth"}
# Numerical: the relative error that long sums leave in double and in single precision. Stan's
# numbers have passed through text with six digits.
_DOUBLE, _SINGLE, _STAN = 1e-11, 1e-6, 5e-6
_HOW_TO_LOG = (
    "In PyMC, call `pm.compute_log_likelihood` and `pm.stats.compute_log_prior`. In NumPyro, run "
    "with `extra_fields=['potential_energy']`."
)
_LKJ = (
    "The model seems to have an LKJCholeskyCov, whose density in PyMC 5 does not integrate to 1. "
    "The value is off by a constant that depends on its n and eta."
)


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_hdf5:
        return NOT_HDF5
    if "posterior" not in source.hdf5.groups:
        return Objection(Likeness.CONTAINER, "it has no group posterior, as ArviZ writes one")
    return Claim(Likeness.CERTAIN, partial(_read_file, source.path, source.hdf5, options))


def _read_file(path: str, file: Any, given: ReadOptions, workers: Workers) -> Runs:
    return _read(path, groups_of_file(file), given)


def read_object(data: object, given: ReadOptions) -> Runs:
    runs = _read("data", groups_of_object(data), given)
    numbers = [array for array in runs.arrays.values() if array.dtype == float]
    provenance = provenance_of(runs["source_format"][0], *numbers)
    return runs.updated(**{name: [text] * len(runs) for name, text in provenance.items()})


def _read(path: str, groups: Mapping[str, Group], given: ReadOptions) -> Runs:
    """A run for each chain."""
    posterior, statistics = groups["posterior"], groups.get("sample_stats", Group())
    if not posterior.names:
        raise MevidError(f"{path}: its posterior has no variable on the dimensions chain and draw.")
    if pymc.is_smc(statistics):
        return pymc.read(path, posterior, statistics)
    program = _program(groups)
    variables = {name: posterior.values(name) for name in posterior.names}
    shape = next(iter(variables.values())).shape[:2]
    if not all(shape):
        raise MevidError(f"{path}: its posterior has no draws.")
    variables = {name: values for name, values in variables.items() if values.dtype.kind in "fiub"}
    likelihood, prior, lp = _terms(path, groups, variables, program, given)
    if not (likelihood or lp):
        raise MevidError(f"{path}: has neither sample_stats/lp nor a log likelihood. {_HOW_TO_LOG}")
    totals = [_total(path, terms, shape) for terms in (likelihood, prior, lp)]
    # A log_prior group has a variable for each that is free, and none for a derived one.
    free = prior if prior.keys() <= variables.keys() else {}
    names, sample = as_columns(variables, shape)
    whole = totals[2] if given.posterior_column else _with_sign_of_density(totals[2], statistics)
    logged = Chain(sample, totals[0], totals[1], log_posterior=whole)

    if (prior and likelihood) or (lp and _is_hamiltonian(program, statistics)):
        is_single = any(v.dtype == np.float32 for v in (*likelihood.values(), *lp.values()))
        precision = _STAN if program == "stan" else _SINGLE if is_single else _DOUBLE
        parameters = _parameters(names, sample, variables, free)
        density = hamiltonian.choose_density(logged, names, parameters, precision, program, given)
    else:
        density = _plain_density(logged, names, program)
    stated, notes = density.stated, list(density.notes)
    if discrete := [name for name in free if variables[name].dtype.kind != "f"]:
        stated["gelfand_dey_reason"] = f"the model has discrete parameters ({listing(discrete)})"
    if any({f"{name}_corr", f"{name}_stds"} <= variables.keys() for name in variables):
        advice = f"{_LKJ} {stated.get('normalisation_advice', '')}".rstrip()
        stated |= {"known_normalised": False, "normalisation_advice": advice}
    if "diverging" in statistics.names:
        stated["divergent_share"], more = divergences.share_and_notes(
            statistics.values("diverging")
        )
        notes += more
    stated |= {"source_format": FORMAT, "source_notes": notes_on(path, notes)}
    return chain_runs(density.chains, names, **stated)


def _program(groups: Mapping[str, Group]) -> str:
    attrs = groups["posterior"].attrs
    library = str(attrs.get("inference_library", "")).lower()
    # ArviZ does not name the program when it converts CmdStan's files, but keeps their settings.
    if "stan_version" in attrs:
        return "stan"
    # nutpie samples Stan's models too, but only PyMC adds a log prior to its output.
    if library == "nutpie" and "log_prior" in groups:
        return "pymc"
    return next((program for program in _PROGRAMS if program in library), library)


def _is_hamiltonian(program: str, statistics: Group) -> bool:
    is_known = program in ("stan", "pymc", "numpyro")
    return is_known or not _HAMILTONIAN_STATISTICS.isdisjoint(statistics.names)


def _terms(
    path: str,
    groups: Mapping[str, Group],
    variables: dict[str, Array],
    program: str,
    given: ReadOptions,
) -> list[dict[str, Array]]:
    """Those of the log likelihood, the log prior and lp. Any among `variables` are taken out."""

    def terms(named: str | None, usual: str, group: Group, names: list[str]) -> dict[str, Array]:
        if named and named in variables:
            return {named: variables.pop(named)}
        if named and named not in group.names:
            there = listing([*group.names, *variables], 40)
            raise MevidError(f"{path}: has no variable {named}, only {there}.")
        if not (named or names) and program == "stan" and usual in variables:
            return {usual: variables.pop(usual)}
        return {name: group.values(name) for name in ([named] if named else names)}

    likelihood, prior, statistics = (
        groups.get(name, Group()) for name in ("log_likelihood", "log_prior", "sample_stats")
    )
    stan_likelihood, stan_prior = hamiltonian.STAN_NAMES
    lp = [name for name in _NAMES_OF_LP if name in statistics.names][:1]
    return [
        terms(given.likelihood_column, stan_likelihood, likelihood, likelihood.names),
        terms(given.prior_column, stan_prior, prior, prior.names),
        terms(given.posterior_column, "lp__", statistics, lp),
    ]


def _total(path: str, terms: Mapping[str, Array], shape: tuple[int, ...]) -> Array | None:
    total = np.zeros(shape)
    for name, values in terms.items():
        if values.shape[:2] != shape:
            raise MevidError(
                f"{path}: {name} has {values.shape[:2]} chains and draws, and the posterior "
                f"{shape}. Select the same draws from every group."
            )
        total += summed_terms(values)
        if not (total < np.inf).all():
            raise MevidError(f"{path}: the log density in {name} holds NaN or +inf.")
    return total if terms else None


def _with_sign_of_density(lp: Array | None, statistics: Group) -> Array | None:
    """With `nuts_sampler="numpyro"`, PyMC stores the potential energy as lp, which is minus it.

    The whole energy is that plus the kinetic one, which is independent of it and never negative.
    """
    if lp is None or "energy" not in statistics.names:
        return lp
    energy = statistics.values("energy")
    is_potential = energy.shape == lp.shape and (energy >= lp).all()
    return -lp if is_potential and np.var(energy - lp) < np.var(energy + lp) else lp


def _parameters(
    names: list[str], sample: Array, variables: Mapping[str, Array], priors: Mapping[str, Array]
) -> Parameters:
    """`priors` are those of the free variables, or none if these are not known."""
    places = {name: index for index, name in enumerate(names)}
    parameters, zero = Parameters(are_sure=bool(priors)), []
    for name in priors or variables:
        shape = variables[name].shape[2:]
        if elements := [places[element] for element in element_names(name, shape)]:
            vectors = np.reshape(elements, (-1, shape[-1] if shape else 1)).tolist()
            parameters = parameters.with_variable(sample, vectors)
            zero += elements if priors and not priors[name].any() else []
    return parameters._replace(with_zero_prior=zero)


def _plain_density(logged: Chain, names: list[str], program: str) -> Density:
    """For a sampler that transforms nothing, or a file that has only the likelihood."""
    if logged.log_posterior is None:
        return Density(logged, {}, [f"has neither sample_stats/lp nor a log prior. {_HOW_TO_LOG}"])
    stated: dict[str, object] = {"normalisation_advice": "The log posterior is sample_stats/lp."}
    if program == "emcee":
        stated = {"normalisation_advice": emcee.ADVICE, "sampled_parameters": "\n".join(names)}
    return Density(logged.with_parts_of_posterior(), stated)
