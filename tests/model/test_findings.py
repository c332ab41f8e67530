"""Each finding is raised by the situation that it describes, and by no sound run."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from helpers import (
    DATA,
    EXAMPLES,
    MESSY,
    exact_fx,
    gaussian_chain,
    integrated,
    seeds,
    warnings_of,
    write_fx,
)
from power_runs import POWERS, exact_stones, powers_result
from sampler_files import SAMPLERS

import mevid
from benchmarks.nested_problems import RADIAL, exact_run
from benchmarks.odatse_problems import BOWL, run, well
from mevid.model.findings import ADVICE, GRAVE, Finding

pytestmark = pytest.mark.filterwarnings("ignore::mevid.MevidWarning")
LADDER = np.append(0, np.geomspace(0.01, 100, 24))


def fx(ndata=12, beta=LADDER, **columns):
    """The evidence of an exact ladder, with some of its columns replaced."""
    runs = mevid.ingest(exact_fx("fx.txt", BOWL, beta))
    for name, values in columns.items():
        runs[name] = runs[name] * 0 + values
    return mevid.compute(runs, ndata)


def folder(path=EXAMPLES / "bowl", ndata=12, **options):
    return mevid.compute(mevid.ingest(path), ndata, **options)


def smc(betas=(0.5, 1), spread=0.1, parents=None, scheme="multinomial"):
    rng = np.random.default_rng(0)
    ancestors = [rng.integers(100, size=100) if parents is None else parents for _ in betas]
    increments = rng.normal(0, spread, (len(betas), 100))
    return mevid.compute(mevid.from_smc(betas, increments, ancestors, resampling_scheme=scheme))


def raw_chain(seed=0, draws=2000, **changes):
    columns = gaussian_chain(seed, draws) | changes
    likelihood, prior = columns.pop("log.likelihood"), columns.pop("log.prior")
    return mevid.from_chain(likelihood, prior, columns, label=f"chain{seed}")


def chain(parameters="x1,x2", **changes):
    return mevid.compute(raw_chain(**changes), parameters=parameters)


def chains_apart():
    apart = [raw_chain(), raw_chain(1, x1=gaussian_chain(1)["x1"] + 10)]
    return mevid.compute(xr.concat(apart, "run", data_vars="minimal"), parameters="x1,x2")


def only_a_posterior():
    runs = raw_chain()
    runs = runs.assign(log_posterior=runs.log_likelihood).drop_vars(["log_likelihood", "log_prior"])
    return mevid.compute(runs, parameters="x1,x2")


def density_with_unlogged_noise():
    noise = np.random.default_rng(5).exponential(1, 2000)
    return chain(**{"log.likelihood": gaussian_chain()["log.likelihood"] - noise})


def chain_with_likelihood(change):
    columns = gaussian_chain()
    return chain(**{"log.likelihood": change(columns["log.likelihood"], columns["x1"])})


def sorted_chain():
    columns = gaussian_chain()
    order = np.argsort(columns["log.likelihood"])
    return chain(**{name: values[order] for name, values in columns.items()})


def gaussian_density(x):
    return -np.square(x).sum(axis=1) / 2 - np.log(2 * np.pi) - 5


def function_with_more_mass():
    """The chain was held to a disc, of which the function knows nothing."""
    x = np.random.default_rng(0).normal(size=(800, 2))
    x = x[np.square(x).sum(axis=1) < 4]
    runs = mevid.compute(mevid.from_chain(gaussian_density(x), 0, x), parameters="x1,x2")
    return integrated(
        runs, lambda x: gaussian_density(x) + 3 * (np.square(x).sum(axis=1) > 4), 2000
    )


def stale_fx():
    shutil.copy(run(BOWL, 5, "other") / "output/fx.txt", run(BOWL, 1, "run") / "output")
    os.utime("run/output/fx.txt", (0, 0))
    return folder("run")


def unfinished():
    shutil.copytree(EXAMPLES / "bowl", "run")
    os.remove("run/output/fx.txt")
    os.truncate("run/output/0/result.txt", 100_000)
    return folder("run")


def warm_start():
    beta = np.geomspace(3, 100, 25)
    log_z = -0.1 * (beta - 3) - np.log(beta / 3)
    return folder(write_fx("fx.txt", beta, log_z, 0.1 + 1 / beta, 0.1 / beta))


def absolute_log_z():
    beta = LADDER[1:]
    return folder(write_fx("fx.txt", beta, BOWL.log_z(beta), 1 + 1 / beta, header=False))


def two_models():
    other = replace(BOWL, floor=3)
    return folder([exact_fx("a.txt", BOWL, LADDER), exact_fx("b.txt", other, LADDER)])


def edited_bowl(**changes):
    runs = mevid.ingest(EXAMPLES / "bowl")
    return mevid.compute(runs.assign({name: ("run", [v]) for name, v in changes.items()}), 12)


def off_the_mirror(**options):
    lopsided = replace(BOWL, terms=[well(10, 1), well(10, -1)], step=0.2)
    return mevid.ingest(run(lopsided, 1, "run"), **options)


def smc_that_hardly_moves():
    runs = smc()
    return mevid.compute(runs.assign(acceptance=runs.beta * runs.nreplica * 0 + 0.01))


def integral(evaluations):
    return mevid.integrate(edited_bowl(prediction_error=0.7), BOWL.f, evaluations)


def integral_that_lost_half():
    runs = mevid.integrate(folder(), BOWL.f, 3000)
    return mevid.compute(runs.assign(evaluation_log_weight=runs.evaluation_log_weight - np.log(2)))


def integral_with_failures():
    runs = integral(3000)
    return mevid.compute(runs.assign(evaluation_f=runs.evaluation_f.where(runs.evaluation % 9 > 0)))


def nested(rows=slice(None), **options):
    run = exact_run(RADIAL["gaussian10"], 1, **options)
    return mevid.compute(mevid.from_nested(*run[:, rows]))


SITUATIONS = {
    Finding.FAILED_EVALUATIONS: integral_with_failures,
    Finding.SHORT_SEARCH: lambda: integral(60),
    Finding.UNSOUND_INTEGRAL: lambda: integral(200),
    Finding.BELOW_THE_RUNS: integral_that_lost_half,
    Finding.NOT_COVERED: lambda: edited_bowl(prediction_error=0.7),
    Finding.MIRROR_MODES: lambda: mevid.compute(
        off_the_mirror().assign(possibly_exchangeable=("run", ["x1/x2"])), 12
    ),
    Finding.NOT_EXCHANGEABLE: lambda: mevid.compute(off_the_mirror(exchangeable="x1/x2"), 12),
    Finding.NO_LIKELIHOOD: lambda: edited_bowl(solver_objective="leed with rfactor rpe"),
    Finding.OLD_REDUCTION: lambda: mevid.compute(
        mevid.load(DATA / "format1/least_squares_folder.nc")
    ),
    Finding.OBJECTIVE_UNCHECKED: lambda: mevid.compute(
        mevid.load(DATA / "format1/least_squares_fx.nc")
    ),
    Finding.OTHER_OBJECTIVE: lambda: mevid.compute(
        mevid.ingest(seeds("poly3")[:2]).assign(solver_objective=("run", ["root", ""])), 40
    ),
    Finding.TRAPPED: two_models,
    Finding.LEFT_OUT: lambda: folder(
        [exact_fx("whole.txt", BOWL, LADDER), exact_fx("short.txt", BOWL, LADDER[:9], 0.1)]
    ),
    Finding.LOW_ACCEPTANCE: smc_that_hardly_moves,
    Finding.UNDERFLOW: lambda: fx(log_z=np.where(LADDER > 1, -np.inf, BOWL.log_z(LADDER))),
    Finding.UNDERFLOW_PAST_PEAK: lambda: fx(
        log_z=np.where(LADDER > 60, -np.inf, BOWL.log_z(LADDER))
    ),
    Finding.PEAK_AT_HOT_END: lambda: fx(1, np.linspace(0, 10, 11)),
    Finding.PEAK_AT_COLD_END: lambda: fx(1000),
    Finding.WARM_START: warm_start,
    Finding.CHOSEN_START: lambda: folder(
        run(BOWL, 1, "run", param={"initial_list": [[0.1, 0.1]] * 40})
    ),
    Finding.ERROR_UNKNOWN: lambda: folder(MESSY / "one_replica.txt"),
    Finding.IMPRECISE: lambda: fx(fx_error=1.0),
    Finding.FAMILIES_COLLAPSED: lambda: smc(parents=np.zeros(100, int)),
    Finding.RUNS_DISAGREE: two_models,
    Finding.STOPPED_SHORT: lambda: smc(betas=(0.2, 0.5)),
    Finding.NOT_MULTINOMIAL: lambda: smc(scheme="systematic"),
    Finding.HARMONIC_MEAN: lambda: chain(parameters=None),
    Finding.UNSETTLED: lambda: chain(
        **{"log.likelihood": gaussian_chain()["log.likelihood"] + np.linspace(0, 20, 2000)}
    ),
    Finding.FEW_DRAWS: lambda: chain(draws=30),
    Finding.HEAVY_TAIL: density_with_unlogged_noise,
    Finding.CHAINS_DISAGREE: chains_apart,
    Finding.WRONG_SIGN: lambda: chain_with_likelihood(lambda logged, _: -logged),
    Finding.WRONG_SCALE: lambda: chain_with_likelihood(lambda logged, _: 2 * logged),
    Finding.WRONG_SHAPE: lambda: chain_with_likelihood(lambda logged, x: logged + x / 2),
    Finding.IMPOSSIBLE_ROWS: lambda: chain_with_likelihood(
        lambda logged, _: np.where(np.arange(2000) == 1990, -np.inf, logged)
    ),
    Finding.UNORDERED_ROWS: sorted_chain,
    Finding.UNUSED_EVALUATIONS: lambda: mevid.compute(
        integrated(chain(), gaussian_density), burn_in=777
    ),
    Finding.UNVISITED_MASS: function_with_more_mass,
    Finding.TREE_LEFT_OUT: lambda: chain(**{"bl[1]": np.ones(2000)}),
    Finding.WRONG_PARAMETERS: lambda: chain(parameters="x1"),
    Finding.NOT_NORMALISED: only_a_posterior,
    Finding.COARSE_LADDER: lambda: smc(spread=3),
    Finding.UNFINISHED: unfinished,
    Finding.VOLUME_DIFFERS: lambda: folder(volume=100),
    Finding.ABSOLUTE_LOG_Z: absolute_log_z,
    Finding.REPEATED_RUN: lambda: folder([MESSY / "clean.txt", MESSY / "windows.txt"]),
    Finding.STALE_FX: stale_fx,
    Finding.MISSING_STEP: lambda: powers_result(np.delete(POWERS, 4)),
    Finding.POWERS_APART: lambda: powers_result([1, 0], size=10),
    Finding.WRONG_POWERS: lambda: powers_result(stones=2 * exact_stones()),
    Finding.STONES_DRIFT: lambda: powers_result(stones=exact_stones() - np.linspace(0, 1.5, 500)),
    Finding.BADLY_PLACED: lambda: powers_result([1, 0.5, 0], size=1),
    Finding.ONLY_SUMS: lambda: mevid.compute(mevid.ingest(SAMPLERS / "mrbayes/two_runs.ss")),
    Finding.MASS_IN_LIVE_POINTS: lambda: nested(deaths=1000),
    Finding.LIVE_POINTS_MISSING: lambda: nested(rows=slice(-100), deaths=2000),
    Finding.UNEVEN_NEW_POINTS: lambda: nested(bias=1.3),
    Finding.FEW_LIVE_POINTS: lambda: nested(live=10),
}


@pytest.mark.parametrize("finding", GRAVE | ADVICE, ids=lambda finding: finding.name.lower())
def test_finding(finding):
    result = SITUATIONS[finding]()
    assert (GRAVE | ADVICE)[finding] in warnings_of(result)
    if finding in GRAVE:
        assert not result.pooled_reliable


@pytest.mark.parametrize("sound", [fx, folder, smc, chain, powers_result, nested])
def test_a_sound_run_has_no_finding(sound):
    result = sound()
    assert (warnings_of(result), result.findings.item(), result.pooled_reliable) == ("", 0, True)


def test_every_bit_can_be_read_from_an_archive():
    mevid.save(only_a_posterior(), "runs.nc")
    findings = mevid.load("runs.nc").findings
    meanings = np.array(findings.flag_meanings.split())
    assert meanings[findings.flag_masks & findings.item() > 0].tolist() == ["not_normalised"]
