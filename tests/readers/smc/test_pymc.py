"""What the real PyMC's `sample_smc` gave, for a model whose evidence is known."""

import numpy as np
import pytest
import xarray as xr
from conjugate_model import exact
from helpers import cli
from sampler_files import SAMPLERS, is_right
from scipy.special import logsumexp

import mevid

PATH = SAMPLERS / "pymc_smc_two_parts.nc"


def group(name):
    return xr.load_dataset(PATH, group=name, engine="netcdf4")


def test_the_estimates_of_the_chains_are_averaged_in_z():
    own = group("sample_stats").log_marginal_likelihood[:, -1]
    result = mevid.compute(mevid.ingest(PATH))
    assert result.pooled_log_evidence == pytest.approx(logsumexp(own) - np.log(len(own)))
    assert is_right(result, exact("mu", "rate"))


def test_derived_variables_do_not_add_to_the_error():
    data = {name: group(name) for name in ("posterior", "sample_stats")}
    alone = mevid.compute(mevid.from_arviz(data)).pooled_error
    data["posterior"]["line"] = data["posterior"].mu * xr.DataArray(np.arange(100.0), dims="x")
    assert mevid.compute(mevid.from_arviz(data)).pooled_error == alone


def test_chains_with_different_numbers_of_stages():
    """PyMC then stores a row of lists."""
    beta = np.array([[[0.1, 1], [0.1, 0.5, 1]]], object)
    log_z = np.array([[[np.nan, -3.0], [np.nan, np.nan, -3.1]]], object)
    dims = ("chain", "draw")
    statistics = {"beta": (dims, beta), "log_marginal_likelihood": (dims, log_z)}
    data = {"posterior": group("posterior"), "sample_stats": xr.Dataset(statistics)}
    np.testing.assert_array_equal(mevid.from_arviz(data).log_z[:, -1], [-3, -3.1])


def test_every_command_works():
    cli("ingest", PATH)
    cli("compute", "runs.nc")
    cli("plot", "runs.nc", "--kind", "diagnostics")
    cli("verify", "runs.nc", "--sources")
