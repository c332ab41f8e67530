"""The counts of live points, the evidence and its error, against anesthetic and exact answers."""

import anesthetic
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.nested_problems import RADIAL, exact_run
from mevid.estimators.nested import live_points, quadrature

SMOOTH = ["gaussian2", "gaussian10"]


def counted(name, seed, **options):
    values, births = exact_run(RADIAL[name], seed, **options)
    return values, live_points.count_live(values, births)


@pytest.mark.parametrize("name", SMOOTH)
def test_agrees_with_anesthetic(name):
    values, births = exact_run(RADIAL[name], 0, live=50)
    theirs = anesthetic.NestedSamples(logL=values, logL_birth=births)
    live = live_points.count_live(values, births)
    integral = quadrature.integrate(values, live)
    assert live.tolist() == theirs.nlive.tolist()
    assert integral.log_z == pytest.approx(theirs.logZ(), abs=1e-9)
    np.random.seed(0)  # noqa: NPY002
    assert integral.error == pytest.approx(theirs.logZ(2000).std(), rel=0.06)
    assert quadrature.information(values, integral) == pytest.approx(theirs.D_KL(), abs=1e-9)


@pytest.mark.parametrize("name", ["gaussian2", "terraces"])
def test_the_error_is_that_of_exact_runs(name):
    integrals = [quadrature.integrate(*counted(name, seed, live=60)) for seed in range(60)]
    scores = np.array([(one.log_z - RADIAL[name].log_evidence) / one.error for one in integrals])
    assert abs(scores.mean()) < 0.45
    assert 0.75 < scores.std() < 1.25


@settings(max_examples=15)
@given(
    st.sampled_from([*SMOOTH, "terraces"]), st.lists(st.integers(15, 30), min_size=1, max_size=3)
)
def test_joining_counts_is_counting_the_joined_births(name, sizes):
    runs = [exact_run(RADIAL[name], seed, live) for seed, live in enumerate(sizes)]
    values, births = np.concatenate(runs, axis=1)
    joined = live_points.join((one[0], live_points.count_live(*one)) for one in runs)
    assert np.array_equal(joined[1], live_points.count_live(np.sort(values), births))


@pytest.mark.parametrize("seed", range(10))
def test_missing_live_points_show_in_the_births(seed):
    values, births = exact_run(RADIAL["gaussian2"], seed, deaths=400)
    assert not live_points.lacks_last_live(live_points.count_live(values, births))
    assert live_points.lacks_last_live(live_points.count_live(values[:400], births[:400]))
