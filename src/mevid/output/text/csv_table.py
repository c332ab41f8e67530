"""Every variable in one CSV table, with a row for each run and temperature, or run and draw."""

from collections.abc import Iterator
from itertools import product
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute

from mevid.model.runs import Runs
from mevid.model.schema import VARIABLES, Method
from mevid.support.arrays import Array
from mevid.support.text import printable
from mevid.support.threads import Workers

_ROWS_AT_ONCE = 10_000
# Too long to repeat, these stand only in the first row of their run, or of the table.
_PROSE = {"input_text", "source_notes", "pooled_warnings"}


class _Column(NamedTuple):
    name: str
    dims: tuple[str, ...]
    """Those that it shares with the rows."""
    values: Array


def write(runs: Runs, file: IO[bytes], workers: Workers) -> None:
    along = runs.kind.row_dim
    lengths = runs.row_counts()
    all_runs = np.repeat(np.arange(len(runs)), lengths)
    all_steps = np.arange(len(all_runs)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    label, *columns = _columns(runs, along)
    prose = [column for column in columns if column.name in _PROSE]
    by_step = [column for column in columns if column.dims == (along,)]
    by_row = [column for column in columns if len(column.dims) == 2]
    by_run = [
        column for column in columns if along not in column.dims and column.name not in _PROSE
    ]
    names = (_quoted(column.name) for column in (label, *by_step, *by_row, *by_run, *prose))
    file.write(b",".join(names) + b"\n")
    # What is repeated over runs or over steps is formatted only once.
    labels, step_cells = _text(label.values), _joined([_text(c.values) for c in by_step])
    run_cells = _joined([_text(np.broadcast_to(column.values, len(runs))) for column in by_run])

    def lines(start: int) -> Any:
        rows = slice(start, start + _ROWS_AT_ONCE)
        index = {"run": all_runs[rows], along: all_steps[rows]}
        run = _numbers(index["run"])
        cells = [labels.take(run), step_cells.take(_numbers(index[along]))]
        cells += [_text(c.values[tuple(index[dim] for dim in c.dims)]) for c in by_row]
        cells.append(run_cells.take(run))
        for _, dims, values in prose:
            is_first = (index[along] == 0) & (bool(dims) | (index["run"] == 0))
            cells.append(_text(np.where(is_first, values[index["run"]] if dims else values, b"")))
        ended = _joined([cells[-1], _text(np.array([b""], object))[0]], b"\n")
        _, offsets, text = _joined([*cells[:-1], ended]).buffers()
        return text[: np.frombuffer(offsets, np.int64)[len(run)]]

    file.writelines(workers.map(lines, range(0, len(all_runs), _ROWS_AT_ONCE)))


def _columns(runs: Runs, along: str) -> Iterator[_Column]:
    """A variable on further dimensions gives a column for each of their entries."""
    variables: dict[str, tuple[tuple[str, ...], Array]]
    variables = {"run": (("run",), runs["run"]), along: ((along,), np.arange(runs.sizes[along]))}
    own = [name for name in VARIABLES if name in runs and name != "parameter"]
    variables |= {name: (runs.dims(name), runs[name]) for name in own}
    variables |= {name: (user.dims, user.values) for name, user in runs.user_variables.items()}
    for name, (dims, values) in variables.items():
        if name == "refined_method":
            values = np.array([method.label.encode() for method in Method], object)[values]
        elif values.dtype.kind in "OUS":
            values = np.vectorize(lambda cell: _quoted(str(cell)), otypes=[object])(values)
        shared = tuple(dim for dim in dims if dim in ("run", along))
        further = [dim for dim in dims if dim not in shared]
        values = np.asarray(values).transpose([dims.index(dim) for dim in (*further, *shared)])
        for index in product(*map(range, values.shape[: len(further)])):
            keys = [
                runs["parameter"][i] if dim == "parameter" else str(i)
                for dim, i in zip(further, index, strict=True)
            ]
            heading = f"{name}[{','.join(keys)}]" if keys else name
            yield _Column(heading, shared, np.asarray(values[index], values.dtype))


def _quoted(cell: str) -> bytes:
    """Such that a spreadsheet shows the text instead of running it."""
    guard = "'" * cell.lstrip().startswith(("=", "+", "-", "@"))
    return b'"' + (guard + printable(cell)).replace('"', '""').encode() + b'"'


# Arrow arrays are made from buffers, since `pyarrow.array` imports pandas.
def _numbers(cells: Array) -> Any:
    cells = np.ascontiguousarray(cells, np.int8 if cells.dtype == bool else None)
    buffers = [None, pa.py_buffer(cells)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(cells.dtype), len(cells), buffers)


def _text(cells: Array) -> Any:
    """From numbers, or from bytes that are already quoted."""
    if cells.dtype != object:
        return _numbers(cells).cast(pa.large_string())
    items = cells.tolist()
    offsets = np.append(0, np.cumsum(np.fromiter(map(len, items), np.int64, len(items))))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(items))]
    return pa.Array.from_buffers(pa.large_string(), len(items), buffers)


def _joined(columns: list[Any], separator: bytes = b",") -> Any:
    return pa.compute.binary_join_element_wise(*columns, _text(np.array([separator], object))[0])
