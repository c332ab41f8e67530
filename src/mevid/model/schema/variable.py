"""How one variable is described."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from mevid.model.kinds import Kind

Stage = Literal["ingest", "option", "integrate", "compute", "pool"]
"""Who makes a variable: `ingest`, `integrate`, or `compute`: from its options, per run, or over
all runs."""


@dataclass(frozen=True)
class Variable:
    stage: Stage
    dims: tuple[str, ...]
    long_name: str
    method: str = ""
    inputs: str = ""
    dtype: type = float
    flags: Mapping[str, Any] = field(default_factory=dict)
    since: int = 1
    """The first format in which the name is mevid's."""
    is_prose: bool = False
    """Long text, which a table does not repeat, and which a later release may word better."""

    def dims_for(self, kind: Kind) -> tuple[str, ...]:
        """Runs without a ladder have one evidence each, where the others have a curve."""
        return self.dims if kind.has_ladder else tuple(d for d in self.dims if d != "tstep")

    @property
    def padding(self) -> object:
        return math.nan if self.dtype is float else "" if self.dtype is object else 0

    @property
    def attrs(self) -> dict[str, Any]:
        described = {"long_name": self.long_name, "method": self.method, "inputs": self.inputs}
        return {name: text for name, text in described.items() if text} | dict(self.flags)


def group(stage: Stage, dims: str, since: int = 1, **rows: tuple[Any, ...]) -> dict[str, Variable]:
    shape = tuple(dims.split())
    return {name: replace(Variable(stage, shape, *row), since=since) for name, row in rows.items()}


def as_prose(variables: dict[str, Variable], *names: str) -> dict[str, Variable]:
    return {name: replace(variables[name], is_prose=True) for name in names}


TEXT, YES_NO = ("", "", object), ("", "", bool)
