"""The fit's sample in the form that ArviZ takes."""

from collections.abc import Iterable, Iterator

import numpy as np
import xarray as xr
from xarray import DataTree as DataTree

from mevid.estimators.common.logspace import resampled_rows
from mevid.model.runs import Runs
from mevid.model.version import __version__
from mevid.support.errors import MevidError

_DRAWS = 4000


def to_tree(runs: Runs) -> DataTree:
    """ArviZ knows no weights, so each point is repeated in proportion to its weight."""
    if "fit_sample" not in runs:
        raise MevidError(
            "these runs hold no positions, so they have no posterior sample. For ODAT-SE, ingest "
            "the run folders in place of fx.txt."
        )
    rows = np.random.default_rng(0).permutation(resampled_rows(runs["fit_draw_weight"], _DRAWS))
    dims, coords = ("chain", "draw"), {"chain": [0], "draw": np.arange(_DRAWS)}
    columns = zip(_free_names(runs["fit_parameter"], dims), runs["fit_sample"][rows].T, strict=True)
    attrs = {
        "inference_library": "mevid",
        "inference_library_version": __version__,
        "effective_draws": float(runs["fit_effective_draws"]),
        "reliable": int(runs["fit_reliable"]),
    }
    groups = {
        "posterior": {name: (dims, values[np.newaxis]) for name, values in columns},
        "sample_stats": {"mode": (dims, runs["fit_draw_mode"][np.newaxis, rows])},
    }
    return DataTree.from_dict(
        {name: xr.Dataset(one, coords, attrs) for name, one in groups.items()}
    )


def _free_names(names: Iterable[str], dims: Iterable[str]) -> Iterator[str]:
    """A tree reads a slash as a path, and holds one variable of each name."""
    taken = {*dims, "", ".", ".."}
    for name in names:
        free = name.replace("/", "_")
        while free in taken:
            free += "_"
        taken.add(free)
        yield free
