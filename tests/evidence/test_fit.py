"""The fitted parameters of every kind of source, against exact posteriors."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from conjugate_model import Y
from helpers import cli, cli_json, gaussian_chain, integrated, write_chain
from sampler_files import SAMPLERS

import mevid
from benchmarks import smc_problem
from benchmarks.odatse_problems import Problem, ladder, run, well

NDATA = 40
TILTED = Problem(
    1,
    [lambda x, y: 9 * x * x - 20 * x * y + 16 * y * y, well(30, 0.5)],
    (-2, 2),
    NDATA,
    0.1,
    ladder(0.01, 60, 21, 20, 30),
)
CURVATURE = 2 * np.array([[9, -10, 0], [-10, 16, 0], [0, 0, 30]])
PEAK_BETA = (NDATA - 3) / 2


def assert_gaussian(result, mean, covariance, tolerance=0.1):
    sd = np.sqrt(np.diag(covariance))
    assert result.fit_mean.values / sd == pytest.approx(mean / sd, abs=tolerance)
    scale = np.outer(sd, sd)
    assert result.fit_covariance.values / scale == pytest.approx(
        covariance / scale, abs=2 * tolerance
    )
    for end, errors in ((result.fit_lower, -1.96), (result.fit_upper, 1.96)):
        assert end.values / sd == pytest.approx(mean / sd + errors, abs=3 * tolerance)
    assert result.sizes["fit_mode"] == 1


@pytest.fixture(scope="module")
def tilted(tmp_path_factory):
    folder = run(TILTED, 1, tmp_path_factory.mktemp("tilted"))
    return mevid.compute(mevid.ingest(folder), NDATA, exchangeable="none")


def test_a_folder(tilted):
    assert_gaussian(tilted, [0, 0, 0.5], np.linalg.inv(PEAK_BETA * CURVATURE), 0.03)
    assert tilted.fit_reliable and tilted.fit_best.values == pytest.approx([0, 0, 0.5], abs=0.03)


def test_new_evaluations(tilted):
    result = integrated(tilted, TILTED.f_of_rows, 6000)
    assert_gaussian(result, [0, 0, 0.5], np.linalg.inv(PEAK_BETA * CURVATURE))
    assert result.pooled_method == "integration" and result.fit_reliable


def test_the_error_of_the_noise_is_the_width_of_its_posterior(tilted):
    sigma = np.linspace(0.08, 0.4, 300)
    weights = np.exp(TILTED.log_evidence(1 / (2 * sigma**2))) / sigma
    variance = np.cov(sigma, aweights=weights)
    assert tilted.fit_noise_sigma.item() == pytest.approx((2 * PEAK_BETA) ** -0.5, rel=0.01)
    assert tilted.fit_noise_error.item() == pytest.approx(variance**0.5, rel=0.08)


def test_the_root_of_the_sum_gives_the_posterior_of_the_sum():
    class Root(Problem):
        def f(self, x):
            return super().f(x) ** 0.5

    folder = run(Root(**vars(replace(TILTED, pamc=ladder(0.01, 120, 21, 20, 30)))), 1, "root")
    result = mevid.compute(mevid.ingest(folder), NDATA, objective="root", exchangeable="none")
    assert_gaussian(result, [0, 0, 0.5], np.linalg.inv(PEAK_BETA * CURVATURE))


def test_a_periodic_parameter_is_one_mode_across_its_ends():
    problem = replace(TILTED, terms=[lambda x: 30 * (2 - abs(x)) ** 2])
    result = mevid.compute(mevid.ingest(run(problem, 1, "run", param={"pbc_list": [True]})), NDATA)
    assert_gaussian(result, 2 * np.sign(result.fit_best.values), np.array([[1 / (60 * 19.5)]]))


def test_chains_without_their_burn_in_and_their_derived_columns():
    columns = gaussian_chain(draws=4000)
    columns["x1"][:200] += 30
    columns["log.likelihood"][:200] -= 450
    path = write_chain("chain.txt", columns | {"square": columns["x2"] ** 2})
    result = mevid.compute(mevid.ingest(path), parameters="x2,x1")
    assert result.fit_parameter.values.tolist() == ["x1", "x2"]
    assert_gaussian(result, np.zeros(2), np.eye(2))
    assert result.fit_reliable and np.abs(result.fit_best).max() < 0.1


def test_weighted_draws():
    x = np.random.default_rng(0).normal(0, 2, 20_000)
    chain = mevid.from_chain(
        -((x - 1) ** 2) / 2, 0, {"x": x}, weights=np.exp(x**2 / 8 - (x - 1) ** 2 / 2)
    )
    assert_gaussian(mevid.compute(chain, parameters="x"), np.ones(1), np.eye(1))


def test_sequince():
    smc_problem.run(1, 3000).save_to_file("smc.h5")
    result = mevid.compute(mevid.ingest("smc.h5"))
    assert_gaussian(result, np.zeros(2), smc_problem.WIDTH**2 * np.eye(2))
    assert np.abs(result.fit_best).max() < 0.05


def test_pymc_smc_and_arrays():
    result = mevid.compute(mevid.ingest(SAMPLERS / "pymc_smc_two_parts.nc"))
    precision = len(Y) + 1 / 4
    mu = result.sel(fit_parameter="mu")
    assert mu.fit_mean == pytest.approx(sum(Y) / precision, abs=0.1 * precision**-0.5)
    x = np.random.default_rng(0).normal(0, 2, 20_000)
    arrays = mevid.from_smc([1], [x**2 / 8 - (x - 1) ** 2 / 2], [None], samples={"x": x})
    assert_gaussian(mevid.compute(arrays), np.ones(1), np.eye(1))


def test_nested_sampling():
    result = mevid.compute(mevid.ingest(SAMPLERS / "ultranest"))
    assert_gaussian(result, np.full(2, 0.5), 0.05**2 * np.eye(2), 0.15)
    assert result.pooled_reliable and not result.fit_reliable


def test_show_and_arviz_give_the_fit(tilted):
    mevid.save(tilted, "runs.nc")
    shown = cli_json("show", "runs.nc")["parameters"]
    assert [one["name"] for one in shown] == ["x1", "x2", "x3"]
    assert shown[2]["mean"] == pytest.approx(0.5, abs=0.003)
    assert "0.500 +/- 0.030" in cli("show", "runs.nc").stdout
    draws = mevid.to_arviz(tilted).posterior["x3"]
    assert draws.dims == ("chain", "draw")
    assert array_stats.eti(draws.values[0], 0.68) == pytest.approx([0.47, 0.53], abs=0.003)


def test_an_unreliable_fit_says_so_wherever_it_goes():
    short = mevid.ingest(write_chain("chain.txt", gaussian_chain(draws=30)))
    assert "draws; UNRELIABLE" in str(mevid.summarize(short))
    with pytest.warns(mevid.MevidWarning, match="unreliable"):
        assert not mevid.to_arviz(short).posterior.attrs["reliable"]


def test_results_with_samples_of_other_sizes_can_be_joined():
    for seed, count in ((1, 100), (2, 150)):
        smc_problem.run(seed, count, adaptive=False, num_steps=8).save_to_file(f"smc{seed}.h5")
    parts = [mevid.compute(mevid.ingest(f"smc{seed}.h5")) for seed in (1, 2)]
    joined = mevid.compute(xr.concat(parts, "run", join="outer", data_vars="all", coords="minimal"))
    assert np.array_equal(
        joined.fit_mean, mevid.compute(mevid.ingest(["smc1.h5", "smc2.h5"])).fit_mean
    )


def of_particles(samples):
    """Equal weights, so that the fit is that of the plain sample."""
    count = len(next(iter(samples.values())))
    return mevid.compute(mevid.from_smc([1], [np.zeros(count)], [None], samples=samples))


NORMAL = np.random.default_rng(0).standard_normal((2, 1000))


def test_columns_of_any_size_and_constants():
    x, y = NORMAL
    result = of_particles({"huge": 1e200 * x, "tiny": 1e-200 * y, "fixed": 0 * x + 0.3})
    expected = [1e200 * x.std(), 1e-200 * y.std(), 0]
    assert result.fit_sd.values == pytest.approx(expected, rel=1e-9, abs=0)
    assert result.fit_mean[2] == 0.3
    assert len(mevid.plot(result, "corner.png", kind="corner").figure.axes) == 4
    mevid.save(result, "runs.nc")
    cli("verify", "runs.nc")


def test_copies_of_a_point_are_one_draw():
    particles = of_particles({"x": np.repeat(NORMAL[0, :15], 100)})
    assert particles.fit_effective_draws == pytest.approx(15) and not particles.fit_reliable
    stuck = mevid.compute(mevid.from_chain(np.zeros(1000), samples={"x": np.full(1000, 0.1)}))
    assert stuck.fit_effective_draws == pytest.approx(1)


def test_arviz_gets_every_parameter_whatever_its_name():
    names = ["chain", "chain_", "a/b", "a_b", "."]
    result = of_particles({name: 0.01 * NORMAL[0] + n for n, name in enumerate(names)})
    means = [one.mean() for one in mevid.to_arviz(result).posterior.data_vars.values()]
    assert means == pytest.approx(range(5), abs=0.01)


def test_a_table_for_a_paper_gives_the_modes():
    x = np.random.default_rng(0).standard_normal(4000)
    standard = [(part - part.mean()) / part.std() for part in (x[:3000], x[3000:])]
    result = of_particles({"x": np.append(standard[0] + 20, standard[1] - 20)})
    mevid.export(result, "fit.tex")
    text = Path("fit.tex").read_text()
    assert "$1$ & $0.75$ & x & $20.0$ & $1.0" in text and "$2$ & $0.25$ & x & $-20.0$" in text
    assert r"2.5\% quantile" in text


def test_a_surface_through_one_mode_does_not_stand_for_two():
    wells = [lambda x: 20 * np.minimum((x - 1) ** 2, (x + 1) ** 2 + 0.0005), well(30, 0.5)]
    problem = replace(TILTED, terms=wells, pamc=ladder(0.01, 60, 21, 40, 4))
    result = mevid.compute(mevid.ingest(run(problem, 7, "run")), NDATA, exchangeable="none")
    assert result.fit_sd[0] == pytest.approx(1, abs=0.2) and not result.fit_reliable


def test_the_logs_of_a_trapped_run_do_not_share_the_standing_of_sound_ladders():
    narrow = well(200, 1)
    terms = [lambda x: np.minimum(narrow(x), 2 * (x + 1) ** 2)]
    whole = Problem(1, terms, (-2, 2), NDATA, 0.3, ladder(0.01, 60, 21, 5, 100))
    sources = [
        shutil.copy(run(whole, n, f"run{n}") / "output/fx.txt", f"{n}.txt") for n in (1, 2, 3)
    ]
    trapped = run(replace(whole, terms=[narrow], pamc=ladder(0.01, 60, 21, 10, 10)), 4, "trapped")
    result = mevid.compute(mevid.ingest([trapped, *sources]), NDATA)
    assert result.pooled_reliable and result.fit_effective_draws > 400
    assert not result.fit_reliable
    assert "the runs that have logs" in str(mevid.summarize(result))
