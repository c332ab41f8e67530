"""Fitting a curved mixture to weighted points, by expectation maximisation."""

from dataclasses import replace

import numpy as np

from mevid.estimators.common.logspace import kish_size
from mevid.estimators.integration.curved_mixture import CurvedMixture, linear_terms, monomials
from mevid.support.arrays import Array

# Conventions. Points are shared out as if the tails were light, which keeps components local.
_ITERATIONS, _FREEDOM_OF_MEMBERSHIP = 8, 30
# A convention: a small component is given more than its share, so that it is not starved of points.
_FLATTENING = 0.7
# Numerical: these keep matrices positive definite.
_LEAST_VARIANCE, _LEAST_RIDGE = 1e-24, 1e-10


def fit(points: Array, weights: Array, count: int, rng: np.random.Generator) -> CurvedMixture:
    """At most `count` components. One that holds too few effective points is dropped."""
    weights = weights / weights.sum()
    membership = _first_membership(points, weights, count, rng)
    for _ in range(_ITERATIONS if count > 1 else 1):
        parts = membership * weights
        sizes = kish_size(parts)
        is_kept = (sizes > points.shape[1] + 2) | (sizes == sizes.max())
        mixture, features = _fit_components(points, parts[is_kept])
        membership = memberships(mixture.log_terms(features, _FREEDOM_OF_MEMBERSHIP))
    return mixture.with_shares(mixture.share**_FLATTENING)


def memberships(log_terms: Array) -> Array:
    """(component, point): the probability that each component gave each point."""
    terms = np.exp(log_terms - log_terms.max(axis=0))
    return np.asarray(terms / terms.sum(axis=0))


def _first_membership(points: Array, weights: Array, count: int, rng: np.random.Generator) -> Array:
    """By k-means++ (Arthur and Vassilvitskii 2007), in the principal coordinates of all points."""
    whole = _straight_components(points, weights[None])
    scores = (points - whole.mean[0]) @ whole.rotation[0].T
    distances: list[Array] = []
    odds = weights
    while len(distances) < count and odds.any():
        centre = scores[rng.choice(len(scores), p=odds / odds.sum())]
        distances.append(np.square(scores - centre).sum(axis=1))
        odds = weights * np.min(distances, axis=0)
    return np.asarray(np.argmin(distances, axis=0) == np.arange(len(distances))[:, None], float)


def _straight_components(points: Array, parts: Array) -> CurvedMixture:
    share = parts.sum(axis=1)
    weights = parts / share[:, None]
    mean = weights @ points
    centred = points.T - mean[:, :, None]
    covariance = (centred * weights[:, None]) @ centred.transpose(0, 2, 1)
    return CurvedMixture.straight(share, mean, covariance + _LEAST_VARIANCE * np.eye(mean.shape[1]))


def _fit_components(points: Array, parts: Array) -> tuple[CurvedMixture, Array]:
    """A component for each row of weights, and the points' features.

    The inverse Cholesky factor of the features' Gram matrix regresses each feature on all before
    it, so its rows for the linear terms are the coefficients. A ridge of one point's weight pulls
    the bends towards none. With p terms and n effective points, each width is raised by the final
    prediction error, sqrt((n + p) / (n - p)).
    """
    mixture, dimension = _straight_components(points, parts), points.shape[1]
    weights, sizes = parts / parts.sum(axis=1, keepdims=True), kish_size(parts)[:, None]
    features = mixture.features(points)
    gram = (features * weights[:, None]) @ features.transpose(0, 2, 1)
    is_bend = np.array([len(term) == 2 for term in monomials(dimension)])
    ridge = is_bend / sizes + _LEAST_RIDGE * (1 + np.diagonal(gram, axis1=1, axis2=2))
    gram += ridge[:, :, None] * np.eye(len(is_bend))
    coefficients = np.linalg.inv(np.linalg.cholesky(gram))[:, linear_terms(dimension)]
    terms = np.array(linear_terms(dimension)) + 1
    inflation = np.sqrt((sizes + terms) / np.maximum(sizes - terms, sizes / 3))
    return replace(mixture, coefficients=coefficients / inflation[:, :, None]), features
