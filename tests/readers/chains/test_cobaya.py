"""What the real Cobaya wrote, for a model whose evidence is known, and tables in its layout."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from conjugate_model import exact
from helpers import gaussian_chain, warnings_of, write_chain
from sampler_files import SAMPLERS, is_right

import mevid

pytestmark = pytest.mark.filterwarnings("ignore::mevid.MevidWarning")
X1, X2, PRIOR, LIKELIHOOD = gaussian_chain().values()


def computed(path, **options):
    return mevid.compute(mevid.ingest(path), **options)


def chain_of(parameters, sampled=None, **more):
    columns = {"weight": 1 + 0 * X1, "minuslogpost": -PRIOR - LIKELIHOOD, **parameters}
    columns |= {"minuslogprior": -PRIOR, "minuslogprior__0": -PRIOR, "chi2": -2 * LIKELIHOOD}
    if sampled:
        entries = "".join(f"  {name}:\n    prior: {{min: -9, max: 9}}\n" for name in sampled)
        function = "likelihood:\n  mine:\n    external: !!python/name:os.abort ''\n"
        Path("run.updated.yaml").write_text(f"{function}params:\n{entries}")
    return write_chain("run.1.txt", columns | more, "   ", above="# ")


@pytest.mark.parametrize("root", ["cobaya", "cobaya_hot"])
def test_the_settings_name_the_sampled_parameters(root):
    result = computed(SAMPLERS / f"{root}.1.txt")
    assert is_right(result, exact("mu", "shift"))
    assert result.refined_parameters.item().split() == ["mu", "shift"]
    assert ("temperature 2" in warnings_of(result)) == (root == "cobaya_hot")
    assert not mevid.compute(result, parameters="mu").pooled_reliable


def test_without_its_settings_a_chain_with_derived_columns_asks():
    result = computed(shutil.copy(SAMPLERS / "cobaya.1.txt", "."))
    assert not result.pooled_reliable
    assert ".updated.yaml" in warnings_of(result)
    assert is_right(mevid.compute(result, parameters="mu,shift"), exact("mu", "shift"))
    assert not mevid.compute(result, parameters="mu,total").pooled_reliable


@pytest.mark.parametrize("second", [X2, X1 + X2 / 1000, X1**2 + X2 / 20, np.sin(2 * X1) + X2 / 20])
def test_no_sampled_parameter_is_ever_dropped(second):
    unaided = computed(chain_of({"a": X1, "b": second}))
    assert unaided.refined_parameters.item().split() in ([], ["a", "b"])
    aided = computed(chain_of({"a": X1, "b": second}, sampled="ab"))
    assert aided.refined_parameters.item().split() == ["a", "b"]


@pytest.mark.parametrize(
    "derived", [X1 / X2, np.maximum(X1, X2), np.arctan2(X1, X2), np.sin(9 * X1), np.hypot(X1, X2)]
)
def test_no_derived_column_is_ever_taken(derived):
    assert is_right(computed(chain_of({"a": X1, "b": X2})), -5)
    assert not computed(chain_of({"a": X1, "b": X2, "c": derived})).pooled_reliable


def test_an_external_prior_needs_the_users_word():
    result = computed(chain_of({"a": X1, "b": X2}, "ab", minuslogprior__ring=0 * X1))
    assert not result.pooled_reliable
    assert "external prior" in warnings_of(result)
    assert is_right(mevid.compute(result, normalised=True), -5)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("params:\n  z: {prior: [0, 1]}\n", "of another run"),
        ("params: {a: {prior: [0, 1]}}\nsampler: {polychord: {}}\n", "nested sampling"),
        ("params: [", "no valid YAML"),
        ("", "lists no params"),
    ],
)
def test_settings_that_do_not_fit_are_named(settings, words):
    Path("run.updated.yaml").write_text(settings)
    with pytest.raises(mevid.MevidError, match=words):
        mevid.ingest(chain_of({"a": X1, "b": X2}))


def test_a_posterior_that_fits_no_temperature_is_refused():
    damaged = -PRIOR - LIKELIHOOD + (np.arange(2000) == 50)
    with pytest.raises(mevid.MevidError, match="line 52: minuslogpost is not the sum"):
        mevid.ingest(chain_of({"a": X1, "b": X2}, minuslogpost=damaged))
