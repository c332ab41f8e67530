"""The table of kinds. Outside a kind's package in `evidence`, nothing else tells kinds apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    """The dataset's attribute `kind`, and the name of its package in `evidence`."""
    title: str
    run_noun: str
    """What a report calls one run."""
    row_dim: str
    """The dimension along which a run has its rows."""
    required: tuple[str, ...]
    """The variables that every dataset has, besides those of provenance."""
    identity: tuple[str, ...]
    """Runs that agree in these are one run. Those that differ most between runs come first."""
    options: tuple[str, ...]
    """The arguments of `compute` that apply."""
    needed_options: tuple[str, ...]
    """Those without which there is no evidence."""
    plots: Mapping[str, str] = field(hash=False)
    """For each plot that a user can ask for, the module in `output.figures` that draws it."""
    has_peak: bool
    """The evidence is a curve over beta, and is reported at its maximum."""
    is_upstream: bool
    """odatse_plt_model_evidence reads these runs, one to a file, and averages all that it gets."""
    parameters_are_columns: bool
    """A run's parameters are named columns, which may come in any order."""
    is_fitted: bool
    """The estimate rests on an iterative fit, which another processor repeats only roughly."""

    @property
    def has_ladder(self) -> bool:
        return self.row_dim == "tstep"


LEAST_SQUARES = Kind(
    name="least_squares",
    title="Model evidence from ODAT-SE runs",
    run_noun="ODAT-SE run",
    row_dim="tstep",
    required=("beta", "log_z", "fx_mean", "fx_error", "nreplica", "acceptance"),
    identity=("fx_error", "log_z", "fx_mean", "beta"),
    options=("ndata", "weight", "volume", "objective", "exchangeable"),
    needed_options=("ndata",),
    plots={"evidence": "curve", "diagnostics": "diagnostics", "corner": "corner"},
    has_peak=True,
    is_upstream=True,
    parameters_are_columns=False,
    is_fitted=False,
)
TEMPERED = Kind(
    name="tempered",
    title="Model evidence from tempered SMC runs",
    run_noun="SMC run",
    row_dim="tstep",
    required=("beta", "log_z", "nreplica", "variance_incremental"),
    identity=("log_z", "beta", "variance_incremental", "initial_family_ess"),
    options=(),
    needed_options=(),
    plots={"evidence": "curve", "diagnostics": "diagnostics", "corner": "corner"},
    has_peak=False,
    is_upstream=False,
    parameters_are_columns=False,
    is_fitted=False,
)
POSTERIOR = Kind(
    name="posterior",
    title="Model evidence from MCMC chains",
    run_noun="MCMC chain",
    row_dim="draw",
    required=(),
    identity=("log_likelihood", "log_posterior", "log_prior", "draw_weight", "sample"),
    options=("burn_in", "parameters", "normalised", "volume"),
    needed_options=(),
    plots={"evidence": "trace", "trace": "trace", "corner": "corner"},
    has_peak=False,
    is_upstream=False,
    parameters_are_columns=True,
    is_fitted=True,
)
POWER_POSTERIOR = Kind(
    name="power_posterior",
    title="Model evidence from power posteriors",
    run_noun="power-posterior run",
    row_dim="stone",
    required=("power",),
    identity=("stone_log_likelihood", "stone_contribution", "power"),
    options=("burn_in",),
    needed_options=(),
    plots={"evidence": "powers"},
    has_peak=False,
    is_upstream=False,
    parameters_are_columns=False,
    is_fitted=False,
)
NESTED = Kind(
    name="nested",
    title="Model evidence from nested sampling",
    run_noun="nested-sampling run",
    row_dim="draw",
    required=("log_likelihood", "live_points", "point_count", "insertion_score", "kinship_score"),
    identity=("log_likelihood",),
    options=(),
    needed_options=(),
    plots={"evidence": "prior_mass", "corner": "corner"},
    has_peak=False,
    is_upstream=False,
    parameters_are_columns=True,
    is_fitted=False,
)

KINDS = {kind.name: kind for kind in (LEAST_SQUARES, TEMPERED, POSTERIOR, POWER_POSTERIOR, NESTED)}
PLOTS = tuple({plot: None for kind in KINDS.values() for plot in kind.plots})
