"""Stand-ins for the groups and variables of a file that the helper process has open.

Names, shapes and attributes come at once, and values when they are asked for. A large array
travels chunk by chunk, so that both processes work at the same time and only one holds all of it.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from mevid.support.arrays import Array
from mevid.support.netcdf.helper import Helper, LibraryError

CHUNK_BYTES = 1 << 20
# What an item of variable length is taken to need.
_OBJECT_BYTES = 64

Attributes = dict[str, Any]


class VariableOutline(NamedTuple):
    attrs: Attributes
    number: int
    dimensions: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    chunks: tuple[int, ...]
    """Empty for a variable that is stored in one piece."""


class GroupOutline(NamedTuple):
    attrs: Attributes
    variables: dict[str, VariableOutline]
    groups: dict[str, GroupOutline]


class AttributeHolder:
    def __init__(self, attrs: Attributes) -> None:
        self._attrs = attrs

    def ncattrs(self) -> list[str]:
        return list(self._attrs)

    def getncattr(self, name: str) -> Any:
        if (value := self._attrs[name]) is None:
            raise LibraryError(f"the attribute {name} cannot be read")
        return value

    def attributes(self) -> Attributes:
        return {name: self.getncattr(name) for name in self._attrs}


class Variable(AttributeHolder):
    """Index it as an array. Text of variable length has the dtype object."""

    def __init__(self, helper: Helper, outline: VariableOutline) -> None:
        super().__init__(outline.attrs)
        self._helper, self._number, self._chunks = helper, outline.number, outline.chunks
        self.dimensions, self.shape, self.dtype = outline.dimensions, outline.shape, outline.dtype

    def __getitem__(self, key: Any) -> Any:
        shape = self._shape_from_start(key)
        if (
            not shape
            or self.dtype == object
            or math.prod(shape) * self.dtype.itemsize <= CHUNK_BYTES
        ):
            return self._helper.call("read", self._number, key)
        # A variable that is stored in one piece can be cut anywhere.
        chunks = self._chunks or (1,) * len(shape)
        keys = list(_chunk_keys(shape, _joined_chunks(shape, chunks, self.dtype.itemsize)))
        values = np.empty(shape, self.dtype)
        pieces = self._helper.call_each("read", ((self._number, key) for key in keys))
        for piece, place in zip(pieces, keys, strict=True):
            values[place] = piece
        return values

    def _shape_from_start(self, key: Any) -> tuple[int, ...]:
        """The shape that `...` or `:count` selects. Empty for any other key."""
        if isinstance(key, slice) and self.shape and key == slice(key.stop):
            return len(range(self.shape[0])[key]), *self.shape[1:]
        return self.shape if key is ... else ()


class Group(AttributeHolder):
    def __init__(self, helper: Helper, outline: GroupOutline) -> None:
        super().__init__(outline.attrs)
        self.variables = {name: Variable(helper, v) for name, v in outline.variables.items()}
        self.groups = {name: Group(helper, group) for name, group in outline.groups.items()}

    def declared_bytes(self) -> int:
        own = sum(
            math.prod(v.shape) * (_OBJECT_BYTES if v.dtype == object else v.dtype.itemsize)
            for v in self.variables.values()
        )
        return own + sum(group.declared_bytes() for group in self.groups.values())


class NewFile:
    def __init__(self, helper: Helper) -> None:
        self._helper = helper

    def add_variable(
        self, name: str, dims: tuple[str, ...], values: Array, attrs: Mapping[str, Any]
    ) -> None:
        """Each chunk is stored with a checksum."""
        sizes, chunks = list(zip(dims, values.shape, strict=True)), _chunk_shape(values)
        number = self._helper.call("create", name, sizes, values.dtype, chunks, dict(attrs))
        keys = _chunk_keys(values.shape, chunks) if dims else [...]
        pieces = ((number, key, np.asarray(values[key], order="C")) for key in keys)
        list(self._helper.call_each("write", pieces))

    def set_attributes(self, attrs: Mapping[str, Any]) -> None:
        self._helper.call("set_attributes", dict(attrs))


def _chunk_shape(values: Array) -> tuple[int, ...]:
    """Nearly equal chunks that fit in CHUNK_BYTES, and are whole in the last dimensions."""
    chunks: list[int] = []
    room = CHUNK_BYTES // values.itemsize
    for size in reversed(values.shape):
        pieces = -(-size // max(room, 1))
        chunks.insert(0, -(-size // pieces) if size else 1)
        room //= chunks[0]
    return tuple(chunks)


def _joined_chunks(
    shape: tuple[int, ...], chunks: tuple[int, ...], itemsize: int
) -> tuple[int, ...]:
    """As many whole chunks as fit in CHUNK_BYTES, or one, so that none is unpacked twice."""
    joined = list(map(min, chunks, shape, strict=True))
    for axis in reversed(range(len(shape))):
        count = max(CHUNK_BYTES // (math.prod(joined) * itemsize), 1)
        joined[axis] = min(joined[axis] * count, shape[axis])
    return tuple(joined)


def _chunk_keys(shape: tuple[int, ...], chunks: tuple[int, ...]) -> Iterator[tuple[slice, ...]]:
    along_each = (
        [slice(start, min(start + step, size)) for start in range(0, size, step)]
        for size, step in zip(shape, chunks, strict=True)
    )
    return product(*along_each)
