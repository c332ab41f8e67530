"""The evidence of ODAT-SE runs: a curve over the noise precision beta, reported at its peak."""

from mevid.evidence.least_squares.each_run import estimate_each_run
from mevid.evidence.least_squares.fitted import fit
from mevid.evidence.least_squares.integration import integrate
from mevid.evidence.least_squares.options import option_variables
from mevid.evidence.least_squares.over_runs import pool
from mevid.evidence.least_squares.summary import compare_estimators, describe_result, describe_runs

__all__ = [
    "compare_estimators",
    "describe_result",
    "describe_runs",
    "estimate_each_run",
    "fit",
    "integrate",
    "option_variables",
    "pool",
]
