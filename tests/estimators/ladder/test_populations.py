import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy.special import logsumexp, softmax
from scipy.stats import pearsonr, sem

from mevid.estimators.ladder import populations
from mevid.estimators.ladder.populations import Populations

F = np.array([0.5, 1.0, 2.0, 4.0])


def population(beta, f=F, resampled=False, **fields):
    index = np.arange(len(f), dtype=float)
    return beta, resampled, Populations(f, f, index, index)._replace(**fields)


def anneal(ladder, cuts=None):
    """In blocks that begin at `cuts`, or else one population at a time."""
    beta, resampled, walkers = map(np.array, zip(*ladder, strict=True))
    blocks = np.split(walkers, len(beta) if cuts is None else cuts)
    return populations.anneal(beta, resampled, (Populations(*b.swapaxes(0, 1)) for b in blocks))


def test_without_resampling_the_ladder_is_importance_sampling():
    beta, f = np.array([0, 0.5, 2]), F + 1000
    annealed = anneal(population(b, f) for b in beta)
    weights = softmax(-beta[:, None] * f, axis=1)
    assert_allclose(annealed.log_z, logsumexp(-beta[:, None] * f, axis=1) - np.log(4))
    assert_allclose(annealed.initial_family_ess, 1 / np.square(weights).sum(axis=1))
    assert_array_equal(annealed.resampling_events, 0)


def test_exact_draws_give_log_z_within_an_honest_error():
    # If f is gamma-distributed with shape 2, Z is proportional to beta^-2.
    rng, beta = np.random.default_rng(0), np.geomspace(1, 8, 4)
    runs = [
        anneal(population(b, rng.gamma(2, 1 / b, 200), resampled=b > 1) for b in beta)
        for _ in range(300)
    ]
    misses = np.array([run.log_z[-1] for run in runs]) + 2 * np.log(8)
    assert abs(misses.mean()) < 3 * sem(misses)
    assert np.mean([run.variance_incremental[-1] for run in runs]) == approx(misses.var(), rel=0.2)
    assert_array_equal(runs[0].resampling_events, [0, 1, 2, 3])
    assert_array_equal(runs[0].nreplica, 200)


@given(st.integers(0, 1000), st.sets(st.integers(1, 7)))
def test_the_blocks_make_no_difference(seed, cuts):
    rng = np.random.default_rng(seed)
    ladder = [
        population(
            beta,
            rng.integers(1, 4, 6) / 2,
            beta > 0 and rng.random() < 0.5,
            first_f=rng.random(6),
            place=rng.choice(9, 6, replace=False) * 2.0**49,
            family=rng.integers(6, size=6),
        )
        for beta in np.linspace(0, 2, 8)
    ]
    assert_allclose(anneal(ladder, sorted(cuts)), anneal(ladder), atol=1e-12)


def test_equal_weights_give_the_usual_mean_and_standard_error():
    annealed = anneal([population(0)])
    assert (annealed.fx_mean[0], annealed.fx_error[0]) == approx((F.mean(), sem(F)))


def test_unequal_weights_give_the_jackknife_by_deletion():
    weights = np.exp(-F)
    left_out = [np.average(np.delete(F, i), weights=np.delete(weights, i)) for i in range(4)]
    pseudovalues = 4 * np.average(F, weights=weights) - 3 * np.array(left_out)
    annealed = anneal([population(0), population(1)])
    assert annealed.fx_mean[1] == approx(pseudovalues.mean())
    assert annealed.fx_error[1] == approx(sem(pseudovalues))


def test_families_are_counted_only_where_they_are_known():
    merged = population(1, resampled=True, family=np.array([0.0, 0, 3, 3]))
    unknown = population(2, resampled=True, family=np.full(4, np.nan))
    assert_allclose(anneal([population(0), merged, unknown]).initial_family_ess, [4, 2, np.nan])


def test_the_autocorrelation_is_pearsons_and_1_for_walkers_at_one_point():
    first_f = np.array([1.0, 0.2, 3.0, 2.5])
    annealed = anneal([population(0, first_f=first_f), population(1, np.ones(4))])
    assert_allclose(annealed.fx_autocorrelation, [pearsonr(first_f, F).statistic, 1])


def test_a_walker_is_stale_if_its_f_is_not_that_of_its_place():
    # The first is unchanged, the second is stale, the third is a true copy and the last has moved.
    after = population(1, np.array([0.5, 1.0, 0.5, 7.0]), True, place=np.array([0.0, 0, 0, 9]))
    assert_array_equal(anneal([population(0), after]).stale_share, [0, 0.25])
