"""Logs of many blocks and many ranks."""

import numpy as np
import xarray as xr

import mevid
from benchmarks import inputs


def test_a_log_of_many_blocks_gives_the_exact_answer_with_any_number_of_workers():
    folder = inputs.run_folder("run", 80, ranks=1)
    alone, together = (
        mevid.compute(mevid.ingest(folder, jobs=jobs), 40, jobs=jobs) for jobs in (1, 3)
    )
    xr.testing.assert_equal(alone, together)
    beta = alone.pooled_beta.item()
    exact = inputs.exact_log_z(beta) + 20 * np.log(beta / np.pi)
    assert abs(alone.pooled_log_evidence - exact) < 4 * alone.pooled_error < 0.01


def test_many_ranks_with_few_walkers_each(monkeypatch):
    monkeypatch.setattr("mevid.readers.odatse.proposals._BATCH_POINTS", 2000)
    folder = inputs.run_folder("run", 0, ranks=60, temperatures=30, steps=8)
    result = mevid.compute(mevid.ingest(folder), 40)
    beta = result.pooled_beta.item()
    exact = inputs.exact_log_z(beta) + 20 * np.log(beta / np.pi)
    assert abs(result.pooled_log_evidence - exact) < 4 * result.pooled_error < 0.05
