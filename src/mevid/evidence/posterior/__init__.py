"""The evidence of MCMC chains: by bridge sampling, Gelfand-Dey, or else the harmonic mean."""

from mevid.evidence.posterior.each_run import estimate_each_run
from mevid.evidence.posterior.fitted import fit
from mevid.evidence.posterior.integration import integrate
from mevid.evidence.posterior.options import option_variables
from mevid.evidence.posterior.over_runs import pool
from mevid.evidence.posterior.summary import compare_estimators, describe_result, describe_runs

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
