"""The plain records that readers return, and `Runs`, which holds any number of them.

A record's fields are named as the dataset's variables, which `schema` describes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mevid.model.schema import VARIABLES, Kind
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.paths import local_path


class Source(NamedTuple):
    """The files behind a run, one to a line."""

    source_path: str
    source_sha256: str
    source_format: str


class Ladder(NamedTuple):
    """The six columns of fx.txt."""

    beta: Array
    fx_mean: Array
    fx_error: Array
    nreplica: Array
    log_z: Array
    acceptance: Array


class Chain(NamedTuple):
    """The rows of an MCMC log. `sample` is (draw, parameter)."""

    log_likelihood: Array
    log_prior: Array | None
    draw_weight: Array | None
    sample: Array


class Labelled(NamedTuple):
    """An array as netCDF holds it."""

    dims: tuple[str, ...]
    values: Array
    attrs: Mapping[str, Any]


# The variable whose padding shows where each run ends on a ragged dimension.
_EXTENT = {"tstep": "beta", "draw": "log_likelihood", "lag": "traced_resampling_events"}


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
    def one(cls, kind: Kind, *records: NamedTuple, **more: object) -> "Runs":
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
        """The variable, or a read-only array of padding if these runs lack it."""
        if name in self.arrays:
            return self.arrays[name]
        variable, sizes = VARIABLES[name], self.sizes
        shape = [sizes.get(dim, 0) for dim in self.dims(name)]
        return np.broadcast_to(np.array(variable.padding, variable.dtype), shape)

    def dims(self, name: str) -> tuple[str, ...]:
        return VARIABLES[name].dims_for(self.kind)

    @property
    def sizes(self) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for name, array in self.arrays.items():
            for dim, size in zip(self.dims(name), array.shape, strict=True):
                sizes[dim] = max(size, sizes.get(dim, 0))
        return sizes

    def lengths(self, dim: str) -> Array:
        """How much of a ragged dimension each run fills."""
        return np.asarray(np.count_nonzero(~np.isnan(self[_EXTENT[dim]]), axis=1))

    def row_counts(self) -> Array:
        return self.lengths("draw" if self.kind == "posterior" else "tstep")

    def shared_ladder(self) -> Array | None:
        """The betas of the longest run, if every run follows them as far as it goes."""
        return None if self.off_ladder().any() else self["beta"][self._longest()]

    def off_ladder(self) -> Array:
        """Which runs leave the longest run's ladder by more than printing six digits would."""
        beta = self["beta"]
        reference = beta[self._longest()]
        off = (beta > reference * (1 + 6e-6)) | (beta < reference * (1 - 6e-6))
        return np.asarray(off.any(axis=1))

    def _longest(self) -> int:
        return 0 if not np.isnan(self["beta"][0, -1]) else int(self.lengths("tstep").argmax())

    def are_as_pooled(self) -> bool:
        """Whether no run has been dropped or repeated since the pooled variables were made."""
        return bool(self["pooled_runs"] == len(self) == len(set(self["run"])))

    def first_paths(self) -> list[str]:
        """The path that stands for each run in labels and messages."""
        return [paths.partition("\n")[0] for paths in self["source_path"]]

    def source_paths(self) -> list[str]:
        return [
            local_path(path) for paths in self["source_path"] for path in paths.split("\n") if path
        ]

    def updated(self, **arrays: object) -> "Runs":
        typed: dict[str, Array] = {
            name: np.asarray(value, VARIABLES[name].dtype) for name, value in arrays.items()
        }
        return replace(self, arrays={**self.arrays, **typed})

    def without(self, *stages: str) -> "Runs":
        kept = {k: v for k, v in self.arrays.items() if VARIABLES[k].stage not in stages}
        return replace(self, arrays=kept)

    def select(self, dim: str, index: Array | slice) -> "Runs":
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

    def trimmed(self) -> "Runs":
        """Without the padding that only runs since removed had needed."""
        runs = self
        for dim, name in _EXTENT.items():
            if name in runs and np.isnan(runs[name][:, -1:]).all():
                runs = runs.select(dim, slice(runs.lengths(dim).max()))
        return runs


def stack(parts: Sequence[Runs]) -> Runs:
    """Join runs, padding what some of them lack. All else is taken from the first part."""
    if len(parts) == 1:
        return parts[0]
    counts = [len(part) for part in parts]
    arrays = {}
    for name in {name: None for part in parts for name in part.arrays}:
        variable, pieces = VARIABLES[name], [part.arrays.get(name) for part in parts]
        if "run" in variable.dims:
            arrays[name] = _joined(pieces, counts, variable.padding)
        else:
            arrays[name] = next(piece for piece in pieces if piece is not None)
    joined = replace(parts[0], arrays=arrays)
    sizes = joined.sizes
    for name, array in arrays.items():
        shape = [sizes[dim] for dim in joined.dims(name)]
        arrays[name] = padded(array, shape, VARIABLES[name].padding)
    return joined


def _joined(pieces: Sequence[Array | None], counts: Sequence[int], padding: object) -> Array:
    present = [piece for piece in pieces if piece is not None]
    shapes = {piece.shape[1:] for piece in present}
    if len(shapes) == 1 and len(present) == len(pieces):
        return np.concatenate(present)
    joined = _filled([sum(counts), *map(max, zip(*shapes, strict=True))], padding, present[0].dtype)
    for piece, start in zip(pieces, np.cumsum([0, *counts[:-1]]), strict=True):
        if piece is not None:
            joined[start:][tuple(map(slice, piece.shape))] = piece
    return joined


def padded(array: Array, shape: Sequence[int], padding: object) -> Array:
    """The array, grown at its far ends to `shape`."""
    if array.shape == tuple(shape):
        return array
    grown = _filled(shape, padding, array.dtype)
    grown[tuple(map(slice, array.shape))] = array
    return grown


def _filled(shape: Sequence[int], padding: object, dtype: np.dtype[Any]) -> Array:
    if np.prod(shape, dtype=float) * dtype.itemsize > limits.DATASET_BYTES:
        raise MevidError(
            f"padded to the longest of them, these runs pass the limit of "
            f"{limits.DATASET_BYTES >> 30} GiB. Put the longest ones in an archive of their own."
        )
    return np.full(shape, padding, dtype)
