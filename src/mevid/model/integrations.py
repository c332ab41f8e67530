"""What each call of `integrate` leaves with ODAT-SE runs, and how it is stored."""

from typing import NamedTuple

import numpy as np

from mevid.model.runs import Runs
from mevid.model.schema import DERIVED
from mevid.support.arrays import Array
from mevid.support.errors import MevidError


class Record(NamedTuple):
    """`schema` describes each field, as a variable with the prefix `integration_`."""

    command: str
    seed: int
    evaluations: int
    batches: int
    points: int
    region: str
    ndata: int
    objective: str
    groups: str
    least_f: float
    descents: int
    arrivals: int
    unseen_share: float
    volume_error: float
    hottest: float
    coldest: float


class Evaluations(NamedTuple):
    """`schema` describes each field, as a variable with the prefix `evaluation_`."""

    batch: Array
    f: Array
    log_weight: Array
    position: Array


class Integration(NamedTuple):
    record: Record
    evaluations: Evaluations
    parameters: tuple[str, ...]

    def repeats(self, other: Integration) -> bool:
        return np.array_equal(self.evaluations.f, other.evaluations.f, equal_nan=True)


def rows_of_each(runs: Runs) -> list[Array]:
    """For each integration, the indices of its points on the dimension `evaluation`."""
    if "integration" not in runs:
        return []
    return [np.flatnonzero(runs["evaluation_integration"] == n) for n in runs["integration"]]


def stored_integrations(runs: Runs) -> list[Integration]:
    """Raises if a selection has left an integration with only some of its points."""
    integrations = []
    for index, rows in enumerate(rows_of_each(runs)):
        record = Record(*(runs[f"integration_{name}"].item(index) for name in Record._fields))
        points = Evaluations(*(runs[f"evaluation_{name}"][rows] for name in Evaluations._fields))
        if np.isfinite(points.log_weight).sum() != record.points:
            raise MevidError(
                "an integration has lost some of its points, and mevid needs all of them. Do not "
                "select along evaluation."
            )
        integrations.append(Integration(record, points, tuple(runs["parameter"])))
    return integrations


def with_integration(runs: Runs, new: Integration) -> Runs:
    """The runs with one more integration, and without the results that it outdates."""
    number = runs.arrays.get("integration", np.zeros(1, int)).max() + 1
    added = {
        "integration": [number],
        "evaluation_integration": np.full(new.record.points, number),
        **{f"integration_{name}": [value] for name, value in new.record._asdict().items()},
        **{f"evaluation_{name}": values for name, values in new.evaluations._asdict().items()},
    }
    joined = {
        name: np.concatenate([runs[name], values]) if name in runs else values
        for name, values in added.items()
    }
    return runs.without(*DERIVED).updated(parameter=new.parameters, **joined)
