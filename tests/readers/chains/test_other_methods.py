"""Files that look like a sample of the posterior, and are none."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import gaussian_chain, write_chain

import mevid

X1, X2, PRIOR, LIKELIHOOD = gaussian_chain(draws=200).values()
STEPS, RISING = np.arange(200), np.sort(LIKELIHOOD)


@pytest.mark.parametrize(
    ("columns", "sort"),
    [
        ({"a": X1, "logL": RISING, "nlive": 0 * STEPS + 50}, "nested sampling"),
        ({"a": X1, "logL": LIKELIHOOD, "logL_birth": LIKELIHOOD - 1}, "nested sampling"),
        ({"weight": np.exp(RISING - STEPS / 50), "logl": RISING, "a": X1}, "nested sampling"),
    ],
)
def test_by_their_columns(columns, sort):
    with pytest.raises(mevid.MevidError, match=sort):
        mevid.ingest(write_chain("samples.txt", columns))


@pytest.mark.parametrize("name", ["run_dead-birth.txt", "runev.dat", "run_equal_weights.txt"])
def test_polychord_and_multinest_by_their_names(name):
    np.savetxt(name, np.column_stack([1 + 0 * X1, -2 * RISING, X1, X2]))
    with pytest.raises(mevid.MevidError, match="nested sampling"):
        mevid.ingest(name)


def test_a_pickle_is_not_opened():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("opened"),)

    Path("results.dat").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(mevid.MevidError, match="pickle, which mevid never opens"):
        mevid.ingest("results.dat")
    assert not Path("opened").exists()
