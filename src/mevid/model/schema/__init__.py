"""The one table of the dataset's variables. Attributes, schemas/ and the docs all come from it."""

from mevid.model.schema import computed, fit, ingested, integrated, nested, power_posterior
from mevid.model.schema.method import Method
from mevid.model.schema.variable import Stage, Variable

__all__ = ["Method", "Stage", "Variable"]

VARIABLES: dict[str, Variable] = {
    name: variable
    for part in (ingested, computed, integrated, power_posterior, nested, fit)
    for name, variable in part.VARIABLES.items()
}

DERIVED: tuple[Stage, ...] = ("compute", "pool")
"""The stages whose variables follow from all the others."""

RESERVED_ATTRS = ("Conventions", "kind", "mevid_format", "history", "date_created", "source")
DIGEST_ATTR = "content_sha256"
PER_RUN_ATTR = "mevid_per_run"
"""Marks a run's metadata, which selecting one run would leave looking like the dataset's."""

INDEXES = {"tstep": "index of the temperature", "lag": "requested lag, in resampling events"}
"""Dimensions whose coordinate counts from 0, and whose entries have their meaning by it."""

COUNTERS = {
    "weighted_point": "index of the point, by rising f",
    "particle": "index of the particle",
    "fit_draw": "index of the draw",
    "fit_mode": "index of the mode, the heaviest first",
    "fit_other": "index of the other parameter",
}
"""Dimensions that count from 0 only so that xarray can join Datasets in which they differ."""

RUN_BETA = Variable("ingest", ("run", "tstep"), "each run's beta, where printing made them differ")

PROVENANCE = ("run", "source_path", "source_sha256", "source_format")
"""The variables that a dataset of any kind has."""

DIMENSIONS = frozenset(dim for variable in VARIABLES.values() for dim in variable.dims)
