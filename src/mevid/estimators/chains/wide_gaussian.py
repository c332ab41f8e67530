"""A Gaussian for draws that are few beside the d (d + 1) / 2 entries of their covariance.

The plain fit to n draws leaves a variance of about d^2 / 2n in its log ratio to the posterior, and
the error of the evidence grows exponentially with that. Points are (draw, parameter).
"""

import numpy as np

from mevid.estimators.chains.tilt import Form
from mevid.estimators.common.gaussian import Gaussian
from mevid.support.arrays import Array

# A convention: the number of folds for the variances.
_FOLDS = 4
# A convention: this share of the draws judges the steps towards the logged density, which go on
# while each lowers the variance there by this factor.
_VALIDATION_SHARE = 0.1
_LEAST_PROGRESS = 0.98
# Numerical: this bounds the cost.
_MOST_STEPS = 40
# A convention: a radial tilt is allowed for if there are this many draws for each of its terms.
_RADIAL = Form(1, is_radial=True)
_DRAWS_PER_RADIAL_TERM = 10


def shrunk(points: Array) -> Gaussian:
    """The axes of the correlation matrix, with variances from cross-validation.

    A sample's largest eigenvalues are too large and its least too small. So the k-th is replaced by
    the variance of some draws along the k-th eigenvector of the other draws.
    """
    mean, scale = points.mean(axis=0), points.std(axis=0)
    folds = [some.T @ some for some in np.array_split((points - mean) / scale, _FOLDS)]
    whole, variances = np.sum(folds, axis=0), np.zeros(len(mean))
    for fold in folds:
        axes = np.linalg.eigh(whole - fold)[1]
        variances += (axes * (fold @ axes)).sum(axis=0) / len(points)
    axes = np.linalg.eigh(whole)[1]
    return Gaussian(mean, scale[:, None] * np.linalg.cholesky((axes * variances) @ axes.T))


def refined(start: Gaussian, points: Array, log_density: Array) -> Gaussian:
    """The Gaussian whose log density is nearer to the logged one, or else `start`.

    With u = (1, z) for the whitened z, the misfit is fitted as u A u by conjugate gradients, which
    need no table of the d^2 / 2 terms. They stop early, as the draws may be fewer than the terms.
    """
    standard = start.whitened(points)
    lifted = np.column_stack([np.ones(len(points)), standard])
    residual = log_density + np.square(standard).sum(axis=1) / 2
    fitted = int(len(points) * (1 - _VALIDATION_SHARE))
    # What a radial tilt will take up afterwards would only be noise to these steps.
    has_room = _RADIAL.term_count(points.shape[1]) * _DRAWS_PER_RADIAL_TERM <= fitted
    spared = _RADIAL.terms(standard) if has_room else np.ones((1, len(points)))
    inverse = np.linalg.pinv(spared[:, :fitted] @ spared[:, :fitted].T, hermitian=True)

    def net(values: Array) -> Array:
        return np.asarray(values - inverse @ (spared[:, :fitted] @ values[:fitted]) @ spared)

    residual = net(residual)
    form, direction = np.zeros((2, lifted.shape[1], lifted.shape[1]))
    previous_norm = np.inf
    for _ in range(_MOST_STEPS):
        gradient = (lifted[:fitted].T * residual[:fitted]) @ lifted[:fitted]
        norm = np.square(gradient).sum()
        direction, previous_norm = gradient + norm / previous_norm * direction, norm
        change = np.einsum("ij,ij->i", lifted @ direction, lifted)
        change = net(change)
        step = norm / np.square(change[:fitted]).sum()
        remaining = residual - step * change
        if not remaining[fitted:].var() < _LEAST_PROGRESS * residual[fitted:].var():
            break
        form, residual = form + step * direction, remaining
    try:
        covariance = np.linalg.inv(np.eye(len(start.mean)) - 2 * form[1:, 1:])
        factor = start.factor @ np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        return start
    return Gaussian(start.mean + start.factor @ covariance @ (2 * form[0, 1:]), factor)
