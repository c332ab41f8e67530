"""`Runs`, which holds the variables of one model's runs, and the records that it is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from mevid.model.kinds import Kind
from mevid.model.schema import DERIVED, VARIABLES, Stage
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.paths import local_path


class Ladder(NamedTuple):
    """The six columns of fx.txt."""

    beta: Array
    fx_mean: Array
    fx_error: Array
    nreplica: Array
    log_z: Array
    acceptance: Array


class Labelled(NamedTuple):
    """An array as netCDF holds it."""

    dims: tuple[str, ...]
    values: Array
    attrs: Mapping[str, Any]


SAME_BETA = 6e-6
"""The relative difference that printing a beta with six digits can make."""

# Besides its rows, a run can fill only a part of these. The variables mark how much.
_OTHER_MARKERS = {"weighted_point": ("point_f",), "lag": ("traced_resampling_events",)}


@dataclass(frozen=True)
class Runs:
    """The runs of one model as numpy arrays: a Dataset without the cost of importing xarray.

    Each array has the dimensions that `schema` gives it; beta is always on (run, tstep).
    """

    kind: Kind
    arrays: Mapping[str, Array]
    attrs: Mapping[str, Any] = field(default_factory=dict)
    user_variables: Mapping[str, Labelled] = field(default_factory=dict)
    user_attrs: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Attributes that the user put on mevid's variables."""

    @classmethod
    def one(cls, kind: Kind, *records: NamedTuple, **more: object) -> Runs:
        """A single run, from records and further variables that lack the run dimension."""
        given = {name: value for record in records for name, value in record._asdict().items()}
        arrays = {}
        for name, value in (given | more).items():
            variable = VARIABLES[name]
            array: Array = np.asarray(value, variable.dtype)
            arrays[name] = array[np.newaxis] if "run" in variable.dims else array
        return cls(kind, arrays)

    def __len__(self) -> int:
        return len(self.arrays["source_format"])

    def __contains__(self, name: str) -> bool:
        return name in self.arrays

    def __getitem__(self, name: str) -> Array:
        if name not in self.arrays:
            raise MevidError(f"the runs lack the variable {name}, which mevid needs here.")
        return self.arrays[name]

    def optional(self, name: str) -> Array:
        """A variable that only some sources give, or read-only padding if these gave none."""
        variable = VARIABLES[name]
        if name in self.arrays or variable.stage != "ingest":
            return self[name]
        sizes = self.sizes
        shape = [sizes.get(dim, 0) for dim in self.dims(name)]
        return np.broadcast_to(np.array(variable.padding, variable.dtype), shape)

    def dims(self, name: str) -> tuple[str, ...]:
        return VARIABLES[name].dims_for(self.kind)

    @cached_property
    def sizes(self) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for name, array in self.arrays.items():
            for dim, size in zip(self.dims(name), array.shape, strict=True):
                sizes[dim] = max(size, sizes.get(dim, 0))
        return sizes

    @property
    def _markers(self) -> dict[str, tuple[str, ...]]:
        return {self.kind.row_dim: self.kind.row_markers, **_OTHER_MARKERS}

    def has_row(self, dim: str) -> Array:
        """(run, dim): which entries of a ragged dimension are not padding."""
        filled = [~np.isnan(self[name]) for name in self._markers[dim] if name in self]
        if not filled:
            raise MevidError(f"the runs lack {' or '.join(self._markers[dim])}, which mevid needs.")
        return np.asarray(reduce(np.logical_or, filled))

    def lengths(self, dim: str) -> Array:
        """How much of a ragged dimension each run fills."""
        return np.asarray(np.count_nonzero(self.has_row(dim), axis=1))

    def row_counts(self) -> Array:
        return self.lengths(self.kind.row_dim)

    def shared_ladder(self) -> Array | None:
        """The betas of the longest run, if every run follows them as far as it goes."""
        return None if self.is_off_ladder.any() else self["beta"][self._longest()]

    @cached_property
    def is_off_ladder(self) -> Array:
        """Which runs leave the longest run's ladder by more than printing six digits would."""
        beta = self["beta"]
        reference = beta[self._longest()]
        off = (beta > reference * (1 + SAME_BETA)) | (beta < reference * (1 - SAME_BETA))
        return np.asarray(off.any(axis=1))

    def _longest(self) -> int:
        return 0 if not np.isnan(self["beta"][0, -1]) else int(self.lengths("tstep").argmax())

    @property
    def has_results(self) -> bool:
        """Whether `compute` has added anything, be it current or not."""
        return any(VARIABLES[name].stage in DERIVED for name in self.arrays)

    def notes(self) -> dict[str, list[str]]:
        """Each warning that reading gave, with the labels of the runs that it concerns."""
        noted: dict[str, list[str]] = {}
        for run in np.flatnonzero(self.optional("source_notes")):
            for note in self["source_notes"][run].split("\n"):
                noted.setdefault(note, []).append(self.optional("run")[run])
        return noted

    def first_paths(self) -> list[str]:
        """The path that stands for each run in labels and messages."""
        return [paths.partition("\n")[0] for paths in self["source_path"]]

    def source_paths(self) -> list[str]:
        return [
            local_path(path) for paths in self["source_path"] for path in paths.split("\n") if path
        ]

    def updated(self, **arrays: object) -> Runs:
        typed: dict[str, Array] = {
            name: np.asarray(value, VARIABLES[name].dtype) for name, value in arrays.items()
        }
        return replace(self, arrays={**self.arrays, **typed})

    def without(self, *stages: Stage) -> Runs:
        kept = {k: v for k, v in self.arrays.items() if VARIABLES[k].stage not in stages}
        return replace(self, arrays=kept)

    def select(self, dim: str, index: Array | slice) -> Runs:
        """Cut every variable that has the dimension."""

        def cut(dims: tuple[str, ...], array: Array) -> Array:
            return array[(*[slice(None)] * dims.index(dim), index)] if dim in dims else array

        return replace(
            self,
            arrays={name: cut(self.dims(name), v) for name, v in self.arrays.items()},
            user_variables={
                name: own._replace(values=cut(own.dims, own.values))
                for name, own in self.user_variables.items()
            },
        )

    def trimmed(self) -> Runs:
        """Without the padding that only runs since removed had needed."""
        runs = self
        for dim, names in self._markers.items():
            present = [name for name in names if name in runs]
            if present and all(np.isnan(runs[name][:, -1:]).all() for name in present):
                runs = runs.select(dim, slice(runs.lengths(dim).max(initial=1)))
        return runs
