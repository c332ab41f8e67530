import numpy as np

from mevid.estimators.chains import stepwise

TERMS = np.vstack([np.ones(1000), np.random.default_rng(0).normal(size=(50, 1000))])
VALUES = 3 * TERMS[7] + 0.3 * TERMS[20] + np.random.default_rng(1).normal(size=1000)


def test_only_the_terms_that_matter_are_chosen_and_a_copy_is_not():
    assert stepwise.select(np.vstack([TERMS, TERMS[7]]), VALUES, 1000) == [0, 7, 20]


def test_few_effective_draws_justify_fewer_terms():
    assert stepwise.select(TERMS, VALUES, 30) == [0, 7]
