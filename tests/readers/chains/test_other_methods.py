"""Files that look like a sample of the posterior, and are none."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import gaussian_chain, write_chain

import mevid

X1, X2, PRIOR, LIKELIHOOD = gaussian_chain(draws=200).values()
STEPS, RISING = np.arange(200), np.sort(LIKELIHOOD)
PATH_SAMPLING = {f"mle.{part}": X1 for part in ("delta", "source", "destination", "theta")}


@pytest.mark.parametrize(
    ("columns", "sort"),
    [
        ({"state": STEPS, **PATH_SAMPLING}, "power-posterior"),
        ({"state": STEPS, "power": 0 * X1 + 0.3, "likelihood": LIKELIHOOD}, "power-posterior"),
        ({"Step": STEPS, "Power": X1, "run1": X2}, "power-posterior"),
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


def test_mrbayes_by_the_stepping_stones_of_the_same_id():
    path = write_chain("a.run1.p", {"Gen": STEPS, "LnL": LIKELIHOOD}, above="[ID: 123]\n")
    Path("a.ss").write_text("[LEGEND]\n[ID: 1234]\n")
    assert mevid.ingest(path).source_format == "mrbayes"
    Path("a.ss").write_text("[LEGEND]\n[ID: 123]\n")
    with pytest.raises(mevid.MevidError, match=r"power-posterior.*a\.ss"):
        mevid.ingest(path)


def test_beast_2_by_the_settings_of_the_step():
    Path("steps/step0").mkdir(parents=True)
    path = write_chain("steps/step0/likelihood.log", {"Sample": STEPS, "likelihood": LIKELIHOOD})
    Path("steps/step0/beast.xml").write_text('<run spec="inference.PathSamplingStep"/>')
    for given in (path, "steps"):
        with pytest.raises(mevid.MevidError, match="power-posterior"):
            mevid.ingest(given)


def test_a_pickle_is_not_opened():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("opened"),)

    Path("results.dat").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(mevid.MevidError, match="pickle, which mevid never opens"):
        mevid.ingest("results.dat")
    assert not Path("opened").exists()
