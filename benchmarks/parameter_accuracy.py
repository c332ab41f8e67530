"""The fitted parameters of real fits, against a long run that owes nothing to mevid."""

from pathlib import Path

import numpy as np

import mevid
from benchmarks import fit_accuracy, fit_reference
from benchmarks.fit_problems import FITS

INTEGRATED_SEEDS, BUDGET = range(2), 30_000


def reference_moments(root, name):
    """The means and standard deviations, with the groups in order."""
    fit, path = FITS[name], Path(root, f"{name}-moments.npy")
    if not path.exists():
        points, weights = fit_reference.posterior(fit)
        points = fit.lower + points * np.subtract(fit.upper, fit.lower)
        mean = weights @ points
        np.save(path, [mean, np.sqrt(weights @ np.square(points - mean))])
    return np.load(path)


def misses(result, fit, mean, sd):
    """The largest miss of a mean, in standard deviations, and that of a width, as a share."""
    points, weights = result.fit_sample.values, result.fit_draw_weight.values
    ordered = fit_reference.in_order(fit, points)
    own_mean, own_sd = result.fit_mean.values, result.fit_sd.values
    # mevid may order the groups by another member than the reference does.
    if not np.array_equal(ordered, points):
        own_mean = weights @ ordered
        own_sd = np.sqrt(weights @ np.square(ordered - own_mean))
    return np.abs((own_mean - mean) / sd).max(), np.abs(own_sd / sd - 1).max()


def results_of(root, name):
    """Each default folder alone, in fours and all together; and then after `integrate`."""
    fit, runs = FITS[name], fit_accuracy.ingested(root, name, "default", True)
    count = runs.sizes["run"]
    pools = [*([run] for run in range(count)), *(slice(s, s + 4) for s in range(0, count, 4))]
    options = {"exchangeable": fit.exchangeable or "none", "jobs": 1}
    pooled = [
        mevid.compute(runs.isel(run=some), fit.ndata, **options) for some in [*pools, slice(None)]
    ]
    integrated = [
        mevid.integrate(pooled[seed], fit.f_of_rows, BUDGET, vectorized=True, seed=seed)
        for seed in INTEGRATED_SEEDS
    ]
    return pooled, integrated


def row(root, name):
    cells = [f"`{name}`"]
    for results in results_of(root, name):
        reliable = [one for one in results if one.pooled_reliable]
        trusted = [one for one in reliable if one.fit_reliable]
        found = [misses(one, FITS[name], *reference_moments(root, name)) for one in trusted]
        worst = np.max(found, axis=0) if found else ["-", "-"]
        cells += [f"{len(trusted)} of {len(reliable)}", *worst]
    return cells


_HEADINGS = "trusted, of reliable|worst mean|worst width"
TABLES = {"parameters": (row, FITS, f"fit|folders: {_HEADINGS}|integrated: {_HEADINGS}")}
