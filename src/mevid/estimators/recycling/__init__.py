"""log Z from every point that a Metropolis sampler proposed, by importance sampling.

Start at `importance_sampling.recycle`. Throughout, f is the objective, d the number of
parameters, N the number of proposals, w their importance weights, and

    Z(beta) = integral of exp(-beta f(x)) dx over the allowed region.

A constant that is "tuned on benchmarks/odatse_problems.py" was set on those problems and nine
harder ones, so the accuracy measured on them is not a held-out test of it.
"""
