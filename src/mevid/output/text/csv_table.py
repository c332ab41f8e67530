"""Every variable in one CSV table, with a row for each run and temperature, draw or power."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute

from mevid.model.runs import Labelled, Runs
from mevid.model.schema import VARIABLES, Method
from mevid.output.text.spreadsheet import quoted
from mevid.support.arrays import Array
from mevid.support.threads import Workers

_ROWS_AT_ONCE = 10_000
# Too long to repeat, these stand only in the first row of their run, or of the table.
_PROSE = {name for name, variable in VARIABLES.items() if variable.is_prose}
# These become a few columns. Any other dimension could add thousands, and is left out.
_SHORT_DIMENSIONS = {"run", "dataset", "parameter", "lag", "integration"}
_PACKING = {"scale_factor", "add_offset", "_Unsigned"}
# CF's names, and numpy's.
_TIME_UNITS = {
    "days": "D",
    "hours": "h",
    "minutes": "m",
    "seconds": "s",
    "milliseconds": "ms",
    "microseconds": "us",
    "nanoseconds": "ns",
}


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
    shared = {c.name: _text(c.values[0]) for c in by_row if _is_alike_in_all_runs(c, len(runs))}

    def lines(start: int) -> Any:
        rows = slice(start, start + _ROWS_AT_ONCE)
        index = {"run": all_runs[rows], along: all_steps[rows]}
        run, step = _numbers(index["run"]), _numbers(index[along])
        cells = [labels.take(run), step_cells.take(step)]
        cells += [
            shared[name].take(step)
            if name in shared
            else _text(values[tuple(index[dim] for dim in dims)])
            for name, dims, values in by_row
        ]
        cells.append(run_cells.take(run))
        for _, dims, values in prose:
            is_first = (index[along] == 0) & (bool(dims) | (index["run"] == 0))
            cells.append(_text(np.where(is_first, values[index["run"]] if dims else values, b"")))
        ended = _joined([cells[-1], _text(np.array([b""], object))[0]], b"\n")
        _, offsets, text = _joined([*cells[:-1], ended]).buffers()
        return text[: np.frombuffer(offsets, np.int64)[len(run)]]

    file.writelines(workers.map(lines, range(0, len(all_runs), _ROWS_AT_ONCE)))


def _is_alike_in_all_runs(column: _Column, count: int) -> bool:
    """As beta usually is. The bits are compared, so that NaN equals itself and -0 is not 0."""
    if count < 2 or column.dims[0] != "run" or column.values.dtype != float:
        return False
    bits = column.values.view(np.int64)
    return bool((bits[1] == bits[0]).all() and (bits == bits[0]).all())


def _columns(runs: Runs, along: str) -> Iterator[_Column]:
    """A variable on further dimensions gives a column for each of their entries."""
    variables: dict[str, tuple[tuple[str, ...], Array]]
    variables = {"run": (("run",), runs["run"]), along: ((along,), np.arange(runs.sizes[along]))}
    own = [name for name in VARIABLES if name in runs and name != "parameter"]
    own = [name for name in own if {*runs.dims(name)} <= {along, *_SHORT_DIMENSIONS}]
    variables |= {name: (runs.dims(name), runs[name]) for name in own}
    variables = {name: (dims, _cells(values)) for name, (dims, values) in variables.items()}
    variables |= {name: (v.dims, _as_the_user_had(v)) for name, v in runs.user_variables.items()}
    for name, (dims, values) in variables.items():
        if name == "refined_method":
            labels = np.empty(max(Method) + 1, object)
            labels[list(Method)] = [method.label.encode() for method in Method]
            values = labels[values]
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


def _cells(values: Array) -> Array:
    """Numbers as they are, and text as quoted bytes."""
    if values.dtype.kind == "S":
        values = np.char.decode(values, "utf-8", "backslashreplace")
    return _each(lambda cell: _quoted(str(cell)), values) if values.dtype.kind in "OU" else values


def _each(cell: Callable[[Any], bytes], values: Array) -> Array:
    return np.array([cell(value) for value in values.flat], object).reshape(values.shape)


def _as_the_user_had(variable: Labelled) -> Array:
    """The cells of a user's variable, whose numbers may stand for something else."""
    _, stored, attrs = variable
    is_packed = not _PACKING.isdisjoint(attrs)
    is_masked = "missing_value" in attrs or np.any(attrs.get("_FillValue", np.nan) == stored)
    is_time = " since " in str(attrs.get("units")) or str(attrs.get("units")) in _TIME_UNITS
    if stored.dtype.kind not in "iuf" or not (is_packed or is_masked or is_time):
        return _cells(stored)
    # xarray is slow to import, and only such variables need it.
    from mevid.storage.datasets import decoded_values

    values = decoded_values(variable)
    if values.dtype.kind in "mM":
        return _time_cells(values)
    if values.dtype == object:
        # These are the dates of another calendar, or of a distant year.
        return _each(lambda date: date.isoformat().encode() if date == date else b"", values)
    if stored.dtype.kind in "iu" and not is_packed:
        # A float would round a long integer.
        return np.where(np.isnan(values), b"nan", stored.astype("S")).astype(object)
    return values


def _time_cells(times: Array) -> Array:
    """Dates in ISO 8601, or durations such as "90 minutes", in the coarsest unit that is exact."""
    known = times[~np.isnat(times)]
    # Some readers of dates want either the seconds or no time of day.
    units = [u for u in _TIME_UNITS.values() if times.dtype.kind == "m" or u not in ("h", "m")]
    dtypes = (f"{times.dtype.kind}8[{unit}]" for unit in units)
    exact = next(dtype for dtype in dtypes if (known.astype(dtype) == known).all())
    return _each(lambda time: b"" if np.isnat(time) else str(time).encode(), times.astype(exact))


def _quoted(cell: str) -> bytes:
    return quoted(cell).encode()


# Arrow arrays are made from buffers, since `pyarrow.array` imports pandas.
def _numbers(cells: Array) -> Any:
    dtype = np.int8 if cells.dtype == bool else cells.dtype.newbyteorder("=")
    cells = np.ascontiguousarray(cells, dtype)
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
