"""Files that look like a sample of the posterior, and are none."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import gaussian_chain, write_chain

import mevid

X1, X2, PRIOR, LIKELIHOOD = gaussian_chain(draws=200).values()
STEPS, RISING = np.arange(200), np.sort(LIKELIHOOD)


def test_weighted_rows_that_rise_in_likelihood():
    columns = {"weight": np.exp(RISING - STEPS / 50), "logl": RISING, "a": X1}
    with pytest.raises(mevid.MevidError, match="nested sampling"):
        mevid.ingest(write_chain("samples.txt", columns))


@pytest.mark.parametrize("name", ["runev.dat", "run_equal_weights.txt"])
def test_the_files_of_nested_samplers_without_the_rest_of_their_run(name):
    np.savetxt(name, np.column_stack([1 + 0 * X1, -2 * RISING, X1, X2]))
    with pytest.raises(mevid.MevidError, match="PolyChord and MultiNest"):
        mevid.ingest(name)


def test_a_pickle_is_not_opened():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("opened"),)

    Path("results.dat").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(mevid.MevidError, match="pickle, which mevid never opens"):
        mevid.ingest("results.dat")
    assert not Path("opened").exists()
