"""A multivariate Gaussian, for fitting, drawing and weighing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mevid.support.arrays import Array


@dataclass(frozen=True)
class Gaussian:
    """Points are (point, parameter). `factor` is the Cholesky factor of the covariance."""

    mean: Array
    factor: Array

    @classmethod
    def fit(cls, points: Array, weights: Array | None = None, floor: float = 0) -> "Gaussian":
        """Match the moments; `floor` is added to each variance. Raises LinAlgError if flat."""
        weights = np.ones(len(points)) if weights is None else weights
        weights = weights / weights.sum()
        mean = weights @ points
        centred = points - mean
        covariance = (centred.T * weights) @ centred + floor * np.eye(len(mean))
        return cls(mean, np.linalg.cholesky(covariance))

    @cached_property
    def _whitening(self) -> Array:
        return np.linalg.inv(self.factor)

    def scaled(self, by: float) -> "Gaussian":
        return Gaussian(self.mean, self.factor * by)

    def whitened(self, points: Array) -> Array:
        # Made so that each parameter is contiguous, which makes sums over parameters fast.
        return np.asarray(self._whitening @ (points - self.mean).T).T

    def coloured(self, standard: Array) -> Array:
        return np.asarray(self.factor @ standard.T + self.mean[:, None]).T

    def squared_distance(self, points: Array) -> Array:
        standard = self.whitened(points)
        return np.asarray(np.einsum("ij,ij->i", standard, standard))

    @cached_property
    def log_peak(self) -> float:
        return float(-np.log(np.diag(self.factor)).sum() - len(self.mean) / 2 * np.log(2 * np.pi))

    def log_density(self, points: Array) -> Array:
        return self.log_peak - 0.5 * self.squared_distance(points)
