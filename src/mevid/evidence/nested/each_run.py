"""Each run's own evidence."""

import numpy as np

from mevid.estimators.nested import quadrature
from mevid.evidence.nested.points import Points, points_of
from mevid.evidence.result import flags
from mevid.model.findings import Finding
from mevid.model.runs import Runs
from mevid.model.schema import Method
from mevid.support.arrays import Array
from mevid.support.threads import Workers

# A convention: one sound run in 250 has a score this large.
_LARGEST_SCORE = 3


def estimate_each_run(runs: Runs, workers: Workers) -> Runs:
    rows = list(workers.map(_estimate, points_of(runs)))
    columns: dict[str, Array] = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    columns["findings"] |= judge_new_points(runs["insertion_score"], runs["kinship_score"])
    return runs.updated(**columns)


def judge_new_points(insertion: Array, kinship: Array) -> Array:
    is_uneven = (np.abs(insertion) > _LARGEST_SCORE) | (kinship > _LARGEST_SCORE)
    return flags({Finding.UNEVEN_NEW_POINTS: is_uneven})


def _estimate(points: Points) -> dict[str, float]:
    integral = points.integral()
    return {
        "log_evidence_refined": integral.log_z,
        "log_evidence_refined_error": integral.error,
        "refined_bias": 0,
        "refined_method": Method.NESTED_SAMPLING,
        "information": quadrature.information(points.log_likelihood, integral),
        "live_share": integral.shares[points.last_live()].sum(),
        "findings": points.findings(integral),
    }
