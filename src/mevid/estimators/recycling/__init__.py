"""log Z from every point that a Metropolis sampler proposed, by importance sampling."""
