"""Nested sampling (Skilling 2006, Bayesian Analysis 1, 833).

A run is its points in the order of rising likelihood, with the number that were live as each died.
The points that were live when the sampler stopped come last, and die without replacement.
"""
