"""What the real GetDist wrote, and chains in the layouts of CosmoMC and MontePython."""

from pathlib import Path

import numpy as np
import pytest
from conjugate_model import exact
from helpers import gaussian_chain, warnings_of
from sampler_files import SAMPLERS, is_right

import mevid

X1, X2, _, LIKELIHOOD = gaussian_chain().values()
ROWS = np.column_stack([np.ones(2000), -LIKELIHOOD, X1, X2, X1 * X2])
LOG_PARAM = """
data.experiments=['mine']
data.parameters['product'] = [0, None, None, 0, 1, 'derived']
data.parameters['a']       = [0, -10, 10, 1e-0, 1, 'cosmo']
#data.parameters['old']    = [0, -10, 10, 1, 1, 'cosmo']
data.parameters['fixed']   = [3, None, None, 0., 1, 'cosmo']
data.parameters["b"]       = [0, -10, 10, 0.5, 0.01, "nuisance", 'gaussian', 0, 1]
"""


def computed(path, **options):
    return mevid.compute(mevid.ingest(path), **options)


def test_getdists_own_file():
    unvouched = computed(SAMPLERS / "getdist.txt")
    assert not unvouched.pooled_reliable
    assert "flat prior as 0" in warnings_of(unvouched)
    assert is_right(mevid.compute(unvouched, normalised=True), exact("mu", "shift"))


@pytest.mark.parametrize("name", ["run_1.txt", "run.12.txt", "run.txt", "run_1.txt.gz"])
def test_cosmomc(name):
    np.savetxt(name, ROWS, "%16.7E", "")
    Path("run.paramnames").write_text("a\t\\alpha_0 h^2\nb\nproduct*\t a b # a comment\n\n")
    assert is_right(computed(name, normalised=True, volume=400), -np.log(400))


def test_derived_columns_that_are_not_marked_are_not_taken():
    np.savetxt("run_1.txt", ROWS)
    Path("run.paramnames").write_text("a\nb\nproduct\n")
    assert not computed("run_1.txt", normalised=True).pooled_reliable
    assert is_right(computed("run_1.txt", normalised=True, parameters="a,b"), 0)


def test_montepython_has_the_roles_in_log_param():
    lines = ["{:.4g}  {:.6g}\t{:.6e}\t{:.6e}\t{:.6e}\t\n".format(*row) for row in ROWS]
    lines.insert(5, "# After 5 accepted steps: update proposal\n")
    path = Path("2026-01-31_2000__1.txt")
    path.write_text("".join(lines))
    Path("2026-01-31_2000_.paramnames").write_text("a \t a \nb \t b \nproduct \t p \n")
    assert not computed(path, normalised=True).pooled_reliable
    Path("log.param").write_text(LOG_PARAM)
    result = computed(path, normalised=True)
    assert result.parameter.values.tolist() == ["a", "b", "product"]
    assert is_right(result, 0)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("run.paramnames", "a\nb\n", "has 3 columns after the weight.* names 2"),
        ("run.properties.ini", "sampler = nested\n", "nested sampling"),
        ("run.properties.ini", "temperature=2.0\n", "temperature 2.0"),
        ("run_dead.txt", "", "nested sampling"),
        ("runstats.dat", "", "nested sampling"),
    ],
)
def test_what_the_files_beside_it_rule_out(name, text, words):
    np.savetxt("run.txt", ROWS)
    Path("run.paramnames").write_text("a\nb\nproduct*\n")
    Path(name).write_text(text)
    with pytest.raises(mevid.MevidError, match=words):
        mevid.ingest("run.txt")
