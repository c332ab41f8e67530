"""Every variable in one CSV table, with a row for each run and temperature, or run and draw."""

from collections.abc import Iterator
from itertools import product
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from mevid.errors import printable
from mevid.run import Array, Runs
from mevid.schema import VARIABLES, Method

_ROWS_AT_ONCE = 50_000
# Too long to repeat, these stand in the first row of their run, or of the table.
_PROSE = {"input_text", "source_notes", "pooled_warnings"}


def write(runs: Runs, file: IO[bytes]) -> None:
    along = "draw" if runs.kind == "posterior" else "tstep"
    lengths = runs.lengths(along)
    all_runs = np.repeat(np.arange(len(runs)), lengths)
    all_steps = np.arange(len(all_runs)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    columns = list(_columns(runs, along))
    names = [_as_text(name) for name, _, _ in columns]
    for start in range(0, len(all_runs), _ROWS_AT_ONCE):
        index = {
            "run": all_runs[start : start + _ROWS_AT_ONCE],
            along: all_steps[start : start + _ROWS_AT_ONCE],
        }
        arrays = []
        for name, dims, values in columns:
            cells = np.broadcast_to(values[tuple(index[dim] for dim in dims)], index["run"].shape)
            if name in _PROSE:
                cells = np.where(
                    (index[along] == 0) & (bool(dims) | (index["run"] == 0)), cells, b""
                )
            arrays.append(_arrow(cells))
        options = pa.csv.WriteOptions(include_header=not start)
        pa.csv.write_csv(pa.table(arrays, names=names), file, options)


def _columns(runs: Runs, along: str) -> Iterator[tuple[str, tuple[str, ...], Array]]:
    """Each column's name, which of the rows' dimensions it has, and its values on those."""
    variables: dict[str, tuple[tuple[str, ...], Array]]
    variables = {"run": (("run",), runs["run"]), along: ((along,), np.arange(runs.sizes[along]))}
    variables |= {
        name: (runs.dims(name), runs[name])
        for name in VARIABLES
        if name in runs and name != "parameter"
    }
    variables |= {name: (own.dims, own.values) for name, own in runs.user_variables.items()}
    for name, (dims, values) in variables.items():
        if name == "refined_method":
            values = np.array([method.label.encode() for method in Method], object)[values]
        elif values.dtype.kind in "OUS":
            values = np.vectorize(lambda cell: _as_text(str(cell)).encode(), otypes=[object])(
                values
            )
        rows = tuple(dim for dim in dims if dim in ("run", along))
        across = [dim for dim in dims if dim not in rows]
        values = np.asarray(values).transpose([dims.index(dim) for dim in (*across, *rows)])
        for index in product(*map(range, values.shape[: len(across)])):
            keys = [
                runs["parameter"][i] if dim == "parameter" else str(i)
                for dim, i in zip(across, index, strict=True)
            ]
            yield (
                f"{name}[{','.join(keys)}]" if keys else name,
                rows,
                np.asarray(values[index], values.dtype),
            )


def _as_text(cell: str) -> str:
    """So that a spreadsheet shows it instead of running it."""
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)


def _arrow(cells: Array) -> Any:
    """From buffers, since `pyarrow.array` imports pandas."""
    if cells.dtype.kind in "OS":
        items = cells.tolist()
        offsets = np.cumsum([0, *map(len, items)], dtype=np.int64)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(items))]
        return pa.Array.from_buffers(pa.large_string(), len(cells), buffers)
    numbers = np.ascontiguousarray(cells, np.int8 if cells.dtype == bool else None)
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(numbers.dtype), len(cells), [None, pa.py_buffer(numbers)]
    )
