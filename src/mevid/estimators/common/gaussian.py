"""A multivariate Gaussian, for fitting, drawing and weighing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mevid.support.arrays import Array


@dataclass(frozen=True)
class Gaussian:
    """Normal(mean, L L^T), where L = `factor` is lower triangular.

    In d dimensions `mean` is (d) and `factor` is (d, d). Points are (point, d).
    """

    mean: Array
    factor: Array

    @classmethod
    def fit(cls, points: Array, weights: Array | None = None, floor: float = 0) -> Gaussian:
        """The weighted maximum-likelihood fit, with `floor` added to each variance.

            mean = sum_i W[i] x[i]
            covariance = sum_i W[i] (x[i] - mean) (x[i] - mean)^T + floor * I

        W is `weights`, of shape (point), scaled to sum to 1. Raises LinAlgError if the covariance
        is not positive definite.
        """
        weights = np.ones(len(points)) if weights is None else weights
        weights = weights / weights.sum()
        mean = weights @ points
        centred = points - mean
        covariance = (centred.T * weights) @ centred + floor * np.eye(len(mean))
        return cls(mean, np.linalg.cholesky(covariance))

    @cached_property
    def whitening(self) -> Array:
        """L^-1"""
        return np.linalg.inv(self.factor)

    def scaled(self, by: float) -> Gaussian:
        """The same mean, with every standard deviation multiplied by `by`."""
        return Gaussian(self.mean, self.factor * by)

    def whitened(self, points: Array) -> Array:
        """z = L^-1 (x - mean), which is standard normal if x has this distribution."""
        # Made so that each parameter is contiguous, which makes sums over parameters fast.
        return np.asarray(self.whitening @ np.subtract(points.T, self.mean[:, None], order="C")).T

    def coloured(self, standard: Array) -> Array:
        """x = mean + L z, the inverse of `whitened`."""
        return np.asarray(self.factor @ standard.T + self.mean[:, None]).T

    def squared_distance(self, points: Array) -> Array:
        """The squared Mahalanobis distance |z|^2 of each point from the mean."""
        standard = self.whitened(points)
        return np.asarray(np.einsum("ij,ij->i", standard, standard))

    @cached_property
    def log_peak(self) -> float:
        """The log density at the mean: -log det L - (d / 2) log(2 pi)."""
        return float(-np.log(np.diag(self.factor)).sum() - len(self.mean) / 2 * np.log(2 * np.pi))

    def log_density(self, points: Array) -> Array:
        """log_peak - |z|^2 / 2 for each point."""
        return self.log_peak - 0.5 * self.squared_distance(points)
