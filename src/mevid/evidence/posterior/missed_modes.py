"""Looking for modes that the chains missed, with a few evaluations of the posterior."""

from collections.abc import Callable

import numpy as np

from mevid.estimators.chains import mirror_images
from mevid.evidence.posterior.joint_estimate import Fit
from mevid.support.arrays import Array

# A convention: a point lies in no fitted mode if the posterior's log density there exceeds that of
# every reference by this much.
_LEAST_LOG_RATIO = 7


def has_missed_image(
    fit: Fit, log_masses: Array, log_posterior: Callable[[Array], Array], most: int
) -> bool:
    """Whether a mirror image of the best draw is as probable as most draws, yet far from all.

    `log_masses` are the log integrals of the folds' references. At most `most` images are tried.
    """
    points, logged = fit.sample.points, fit.sample.log_posterior
    images, usual = mirror_images.of(points[logged.argmax()], most), np.median(logged)

    @np.errstate(all="ignore")
    def is_in_unfitted_mode(point: Array, value: float) -> bool:
        log_references = [reference.evaluate(point[None])[0][0] for _, reference in fit.folds]
        log_ratio = value - fit.result.log_evidence - np.max(log_references - log_masses)
        return bool(value >= usual and log_ratio > _LEAST_LOG_RATIO)

    for image, value in zip(images, log_posterior(images), strict=True):
        if is_in_unfitted_mode(image, value):
            # A mode too small to be fitted still counts, through the draws that it has.
            nearest = np.square((points - image) / points.std(axis=0)).sum(axis=1).argmin()
            if not is_in_unfitted_mode(points[nearest], logged[nearest]):
                return True
    return False
