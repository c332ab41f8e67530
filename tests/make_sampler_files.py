"""Run the real samplers on exact problems, and write their files to tests/data/samplers.

Usage: python tests/make_sampler_files.py [pymc] [numpyro] [cmdstan] [cobaya] [ultranest]
       [multinest]
Each needs its program. For CmdStan, set CMDSTAN to its folder. `cobaya` also needs GetDist.
The committed files are from PyMC 5.28.5, ArviZ 0.23.4, NumPyro 0.22.0, CmdStan 2.39, Cobaya 3.6.2,
GetDist 1.7.7, UltraNest 4.6.3 and MultiNest 3.10.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from conjugate_model import COUNTS, PICKS, Y, Z
from scipy import stats

FOLDER = Path(__file__).resolve().parent / "data" / "samplers"
DRAWS = 400

STAN_DATA = "data { vector[3] y; array[3] int counts; real z; array[5] int picks; }"
STAN_PROGRAMS = {
    "two_parts": """
        parameters { real mu; real<lower=0> rate; }
        model {
            target += normal_lpdf(mu | 0, 2) + normal_lpdf(y | mu, 1);
            target += gamma_lpdf(rate | 3, 2) + poisson_lpmf(counts | rate);
        }
        generated quantities { real forecast = normal_rng(mu, 1); }""",
    "four_parts": """
        parameters {
            real mu; real<lower=0> rate; real<lower=-1, upper=3> shift; simplex[3] share;
        }
        transformed parameters {
            real lprior = normal_lpdf(mu | 0, 2) + gamma_lpdf(rate | 3, 2)
                + uniform_lpdf(shift | -1, 3) + dirichlet_lpdf(share | [2, 2, 2]');
            vector[4] log_lik = [normal_lpdf(y | mu, 1), poisson_lpmf(counts | rate),
                normal_lpdf(z | shift, 0.7), categorical_lpmf(picks | share)]';
        }
        model { target += lprior + sum(log_lik); }""",
}


def pymc():
    import pymc as pm

    def model(has_all_parts):
        with pm.Model() as built:
            mu = pm.Normal("mu", 0, 2)
            pm.Normal("y", mu, 1, observed=Y)
            rate = pm.Gamma("rate", 3, 2)
            pm.Poisson("counts", rate, observed=COUNTS)
            pm.Deterministic("wait", 1 / rate)
            if has_all_parts:
                pm.Normal("z", pm.Uniform("shift", -1, 3), 0.7, observed=Z)
                pm.Categorical("picks", pm.Dirichlet("share", [2, 2, 2]), observed=PICKS)
        return built

    def save(data, name):
        # The timings and step sizes would double the size of the file.
        kept = [name for name in ("lp", "diverging", "energy") if name in data.sample_stats]
        data.sample_stats = data.sample_stats[kept] if kept else data.sample_stats
        data.to_netcdf(FOLDER / name)

    options = {"cores": 1, "random_seed": 1, "progressbar": False}
    with model(False):
        save(pm.sample(DRAWS, chains=2, **options), "pymc_two_parts.nc")
        data = pm.sample_smc(DRAWS, chains=4, **options)
        # PyMC leaves these as Python objects, which netCDF cannot always hold.
        data.sample_stats = data.sample_stats.astype(float)
        save(data, "pymc_smc_two_parts.nc")
    with model(True):
        data = pm.sample(DRAWS, chains=2, **options)
        pm.compute_log_likelihood(data)
        pm.stats.compute_log_prior(data)
        save(data, "pymc_four_parts.nc")


def numpyro():
    import arviz
    import jax
    import numpyro
    from numpyro import distributions, infer

    def model():
        mu = numpyro.sample("mu", distributions.Normal(0, 2))
        numpyro.sample("y", distributions.Normal(mu, 1), obs=np.array(Y))
        rate = numpyro.sample("rate", distributions.Gamma(3, 2))
        numpyro.sample("counts", distributions.Poisson(rate), obs=np.array(COUNTS))

    sampler = infer.MCMC(
        infer.NUTS(model), num_warmup=1000, num_samples=DRAWS, num_chains=2, progress_bar=False
    )
    sampler.run(jax.random.PRNGKey(1), extra_fields=["potential_energy"])
    arviz.from_numpyro(sampler).to_netcdf(FOLDER / "numpyro_two_parts.nc")


def cmdstan():
    import arviz

    data = {"y": Y, "counts": COUNTS, "z": Z, "picks": [pick + 1 for pick in PICKS]}
    Path("data.json").write_text(json.dumps(data))

    def run(program, seed, method="", **outputs):
        named = [f"{key}={name}" for key, name in outputs.items()]
        words = f"sample num_samples={DRAWS} {method} data file=data.json random seed={seed}"
        subprocess.run([f"./{program}", *words.split(), "output", *named], check=True)

    for program, text in STAN_PROGRAMS.items():
        Path(f"{program}.stan").write_text(STAN_DATA + text)
        subprocess.run(["make", "-C", os.environ["CMDSTAN"], Path(program).resolve()], check=True)
    run("two_parts", 1, file="stan_two_parts_1.csv")
    warm_up = "num_warmup=301 save_warmup=true thin=2 algorithm=hmc metric=dense_e"
    run("two_parts", 2, warm_up, file="stan_two_parts_2.csv")
    run("four_parts", 1, file="stan_four_parts.csv", diagnostic_file="stan_diagnostic.csv")
    for path in Path().glob("stan_*.csv"):
        shutil.copy(path, FOLDER)
    converted = arviz.from_cmdstan("stan_four_parts.csv", log_likelihood="log_lik")
    converted.to_netcdf(FOLDER / "stan_four_parts.nc")


def cobaya():
    import cobaya
    import getdist

    def likelihood(mu, shift, noise):
        value = stats.norm.logpdf(Y, mu).sum() + stats.norm.logpdf(Z, shift, noise)
        return value, {"product": mu * shift}

    parameters = {
        "product": None,
        "mu": {"prior": {"dist": "norm", "loc": 0, "scale": 2}, "proposal": 1},
        "shift": {"prior": {"min": -1, "max": 3}, "proposal": 1},
        "noise": 0.7,
        "total": {"derived": "lambda mu, shift: mu + shift"},
    }
    for root, temperature in {"cobaya": 1, "cobaya_hot": 2}.items():
        settings = {"max_samples": 2 * DRAWS, "temperature": temperature, "Rminus1_stop": 0}
        cobaya.run(
            {
                "likelihood": {"data": {"external": likelihood, "output_params": ["product"]}},
                "params": parameters,
                "sampler": {"mcmc": settings | {"seed": 1}},
                "output": root,
            }
        )
        for ending in (".1.txt", ".updated.yaml"):
            shutil.copy(root + ending, FOLDER)
    getdist.loadMCSamples("./cobaya", no_cache=True).saveAsText(str(FOLDER / "getdist"))


def ultranest():
    """The exact log evidence is 0."""
    import ultranest

    np.random.seed(1)  # noqa: NPY002
    sampler = ultranest.ReactiveNestedSampler(
        ["a", "b"], lambda x: stats.norm.logpdf(x, 0.5, 0.05).sum(), log_dir="run"
    )
    sampler.run(min_num_live_points=64, min_ess=0, dlogz=9, viz_callback=False, show_status=False)
    for name in ("chains/run.txt", "chains/weighted_post.txt", "info/results.json"):
        (FOLDER / "ultranest" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(f"run/run1/{name}", FOLDER / "ultranest" / name)


def multinest():
    """The two modes shrink at different rates. The exact log evidence is 0."""
    import pymultinest

    def log_likelihood(x, *_):
        peak = stats.norm.logpdf([x[0], x[1]], 0.25, 0.03).sum()
        distance, scale = np.hypot(x[0] - 0.75, x[1] - 0.75), 1e-4
        cusp = -np.sqrt(distance / scale) - np.log(24 * np.pi * scale**2)
        return np.logaddexp(peak, cusp) - np.log(2)

    for seed, (root, are_apart) in enumerate({"modes_": True, "joined_": False}.items(), 1):
        options = {"importance_nested_sampling": False, "multimodal": are_apart, "seed": seed}
        options |= {"outputfiles_basename": root, "n_live_points": 100, "sampling_efficiency": 0.3}
        pymultinest.run(log_likelihood, lambda *_: None, 2, **options)
        for ending in ("ev.dat", "phys_live.points", "stats.dat"):
            shutil.copy(root + ending, FOLDER / f"multinest_{root}{ending}")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    makers = {
        maker.__name__: maker for maker in (pymc, numpyro, cmdstan, cobaya, ultranest, multinest)
    }
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[1:] or makers:
            makers[name]()
