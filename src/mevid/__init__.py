"""Bayesian model evidence from Monte Carlo output."""

from typing import TYPE_CHECKING, Any

from mevid.model.version import __version__
from mevid.support.errors import MevidError, MevidWarning

if TYPE_CHECKING:
    from mevid.api.estimation import compute, integrate, log_evidence_error, log_evidence_variance
    from mevid.api.results import bayes_factor, compare, export, methods, plot, summarize, to_arviz
    from mevid.api.sources import (
        from_arviz,
        from_chain,
        from_nested,
        from_power_posterior,
        from_smc,
        ingest,
    )
    from mevid.api.storing import load, save, verify

__all__ = [
    "MevidError",
    "MevidWarning",
    "__version__",
    "bayes_factor",
    "compare",
    "compute",
    "export",
    "from_arviz",
    "from_chain",
    "from_nested",
    "from_power_posterior",
    "from_smc",
    "ingest",
    "integrate",
    "load",
    "log_evidence_error",
    "log_evidence_variance",
    "methods",
    "plot",
    "save",
    "summarize",
    "to_arviz",
    "verify",
]


def __getattr__(name: str) -> Any:
    """The functions need xarray, which the commands must not pay for."""
    if name not in __all__:
        raise AttributeError(f"module 'mevid' has no attribute {name!r}")
    from mevid.api import estimation, results, sources, storing

    modules = sources, estimation, storing, results
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
