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
    sampler: str
    """What the paragraph on the methods says that the runs are of."""
    row_dim: str
    """The dimension along which a run has its rows."""
    row_markers: tuple[str, ...]
    """A run has a row wherever any of these variables is not padding."""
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
    columns: Mapping[str, tuple[str, str]] = field(hash=False)
    """The heading and the format of each entry of `describe_runs` that `show` prints."""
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


AS_ERROR = ""
"""The format of a column that holds a variance, and is printed as its root."""

_OF_A_LADDER = {
    "variance_incremental": ("incremental", AS_ERROR),
    "variance_lee_whiteley": ("Lee-Whiteley", AS_ERROR),
    "variance_fixed_lag": ("fixed-lag", AS_ERROR),
    "lag": ("lag", "{}"),
    "initial_family_ess": ("family ESS", "{:.1f}"),
    "acceptance": ("acceptance", "{:.3f}"),
    "effective_points": ("eff. points", "{:.0f}"),
    "least_f": ("least f", "{:.5g}"),
}
_OF_DRAWS = {"burn_in": ("burn-in", "{}"), "effective_draws": ("effective draws", "{:.0f}")}

LEAST_SQUARES = Kind(
    name="least_squares",
    title="Model evidence from ODAT-SE runs",
    run_noun="ODAT-SE run",
    sampler="{algorithm} in ODAT-SE (Motoyama et al. 2022)",
    row_dim="tstep",
    row_markers=("beta",),
    required=("beta", "log_z", "fx_mean", "fx_error", "nreplica", "acceptance"),
    identity=("fx_error", "log_z", "fx_mean", "beta"),
    options=("ndata", "weight", "volume", "objective", "exchangeable"),
    needed_options=("ndata",),
    plots={"evidence": "curve", "diagnostics": "diagnostics", "corner": "corner"},
    columns=_OF_A_LADDER,
    has_peak=True,
    is_upstream=True,
    parameters_are_columns=False,
    is_fitted=False,
)
TEMPERED = Kind(
    name="tempered",
    title="Model evidence from tempered SMC runs",
    run_noun="SMC run",
    sampler="sequential Monte Carlo (Del Moral et al. 2006)",
    row_dim="tstep",
    row_markers=("beta",),
    required=("beta", "log_z", "nreplica", "variance_incremental"),
    identity=("log_z", "beta", "variance_incremental", "initial_family_ess"),
    options=(),
    needed_options=(),
    plots={"evidence": "curve", "diagnostics": "diagnostics", "corner": "corner"},
    columns=_OF_A_LADDER,
    has_peak=False,
    is_upstream=False,
    parameters_are_columns=False,
    is_fitted=False,
)
POSTERIOR = Kind(
    name="posterior",
    title="Model evidence from MCMC chains",
    run_noun="MCMC chain",
    sampler="Markov chain Monte Carlo",
    row_dim="draw",
    row_markers=("log_likelihood", "log_posterior"),
    required=(),
    identity=("log_likelihood", "log_posterior", "log_prior", "draw_weight", "sample"),
    options=("burn_in", "parameters", "normalised", "volume"),
    needed_options=(),
    plots={"evidence": "trace", "trace": "trace", "corner": "corner"},
    columns=_OF_DRAWS,
    has_peak=False,
    is_upstream=False,
    parameters_are_columns=True,
    is_fitted=True,
)
POWER_POSTERIOR = Kind(
    name="power_posterior",
    title="Model evidence from power posteriors",
    run_noun="power-posterior run",
    sampler="Markov chain Monte Carlo on a series of power posteriors",
    row_dim="stone",
    row_markers=("power",),
    required=("power",),
    identity=("stone_log_likelihood", "stone_contribution", "power"),
    options=("burn_in",),
    needed_options=(),
    plots={"evidence": "powers"},
    columns={
        "powers": ("powers", "{}"),
        "log_evidence_stepping_stones": ("stepping stones", "{:.6f}"),
        "log_evidence_path_sampling": ("path sampling", "{:.6f}"),
        "least_overlap": ("overlap", "{:.2f}"),
        **_OF_DRAWS,
    },
    has_peak=False,
    is_upstream=False,
    parameters_are_columns=False,
    is_fitted=False,
)
NESTED = Kind(
    name="nested",
    title="Model evidence from nested sampling",
    run_noun="nested-sampling run",
    sampler="nested sampling (Skilling 2006)",
    row_dim="draw",
    row_markers=("log_likelihood",),
    required=("log_likelihood", "live_points", "point_count", "insertion_score", "kinship_score"),
    identity=("log_likelihood",),
    options=(),
    needed_options=(),
    plots={"evidence": "prior_mass", "corner": "corner"},
    columns={
        "point_count": ("points", "{:,.0f}"),
        "live_points": ("live points", "{:,.0f}"),
        "information": ("information", "{:.2f}"),
        "live_share": ("live at the end", "{:.1%}"),
        "insertion_score": ("insertion", "{:+.1f}"),
        "kinship_score": ("kinship", "{:+.1f}"),
    },
    has_peak=False,
    is_upstream=False,
    parameters_are_columns=True,
    is_fitted=False,
)

KINDS = {kind.name: kind for kind in (LEAST_SQUARES, TEMPERED, POSTERIOR, POWER_POSTERIOR, NESTED)}
PLOTS = tuple({plot: None for kind in KINDS.values() for plot in kind.plots})
