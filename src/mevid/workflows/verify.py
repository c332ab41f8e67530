"""Checking an archive against its digest, its schema, a fresh computation and its sources."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mevid.evidence.computing import add_pooled, estimate_each_run
from mevid.evidence.options import Options
from mevid.model.runs import Runs
from mevid.model.schema import DERIVED, VARIABLES
from mevid.model.version import ESTIMATOR_VERSION
from mevid.readers.table import TextFile
from mevid.storage import archive
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.paths import AnyPath, local_path
from mevid.support.threads import Workers

# These follow from fixed formulas, so every release must agree on them.
_FIXED = {"log_evidence", "log_evidence_mean", "log_evidence_std", "run_count"}
# The digest covers last digits, and rounding can change which draws the fit keeps.
_NOT_REPEATABLE = {"compute_digest", "fit_effective_draws"} | {
    name
    for name, variable in VARIABLES.items()
    if variable.is_prose or {"fit_draw", "fit_mode"} & {*variable.dims}
}
# The fitted parameters must agree to this share of a standard deviation.
_FIT_SLACK = 0.05
# A chain's fit can take another path on another processor.
_FITTED = {
    "log_evidence_refined",
    "log_evidence_refined_error",
    "refined_bias",
    "pooled_log_evidence",
    "pooled_error",
    "pooled_lower_bound",
    "joint_log_evidence",
    "joint_error",
    "joint_bias",
    "bridge_log_evidence",
    "bridge_error",
}
# What another processor's rounding may change.
_ROUNDING, _ROUNDING_OF_FIXED, _ABSOLUTE_ROUNDING = 1e-9, 1e-11, 1e-7


class Verification(NamedTuple):
    passed: list[str]
    faults: list[str]


def verify(path: AnyPath, sources: bool, workers: Workers) -> Verification:
    """What passed and what failed, in words. Raises if the file is no readable archive."""
    runs, is_intact, *_ = archive.read(path)
    checks = {
        "the variables follow the schema": _schema_faults(runs),
        "the content matches its digest": [] if is_intact else [archive.CHANGED],
    }
    if "estimator_version" in runs:
        is_current = runs["estimator_version"] == ESTIMATOR_VERSION
        scope = (
            "what compute derived"
            if is_current
            else "the documented evidence (the refined is by another release's method)"
        )
        checks[f"recomputing gives {scope}"] = list(
            _derived_faults(runs, bool(is_current), workers)
        )
    if sources:
        checks["the source files are unchanged"] = list(_source_faults(runs, workers))
    return Verification(
        [name for name, faults in checks.items() if not faults],
        [fault for faults in checks.values() for fault in faults],
    )


def _schema_faults(runs: Runs) -> list[str]:
    """Names, dimensions and types were checked on reading."""
    faults = [
        f"the attribute {name} is missing"
        for name in ("Conventions", "title", "history")
        if name not in runs.attrs
    ]
    return faults + ["the labels of the runs are not unique"] * (len(set(runs["run"])) < len(runs))


def _derived_faults(runs: Runs, is_current: bool, workers: Workers) -> Iterator[str]:
    fresh, _ = add_pooled(estimate_each_run(runs, Options(), workers))
    checked = [name for name, variable in VARIABLES.items() if variable.stage in DERIVED]
    for name in checked:
        if name in _NOT_REPEATABLE or not (is_current or name in _FIXED):
            continue
        if (name in runs) != (name in fresh):
            yield f"{name} is {'not expected' if name in runs else 'missing'}"
        elif name in runs and not _agree(name, runs[name], fresh):
            yield f"{name} differs from what recomputing gives"


@np.errstate(over="ignore")
def _agree(name: str, stored: Array, fresh: Runs) -> bool:
    if VARIABLES[name].dtype is not float or stored.shape != fresh[name].shape:
        return np.array_equal(stored, fresh[name])
    slack = _ABSOLUTE_ROUNDING
    if fresh.kind.is_fitted and name in _FITTED:
        slack += np.fmax.reduce(fresh["log_evidence_refined_error"], initial=0)
    if "fit_parameter" in VARIABLES[name].dims:
        scale = fresh["fit_sd"] if stored.ndim == 1 else np.outer(fresh["fit_sd"], fresh["fit_sd"])
        scale = np.nan_to_num(scale)
        return np.allclose(stored, fresh[name], _ROUNDING, _FIT_SLACK * scale, equal_nan=True)
    rounding = _ROUNDING_OF_FIXED if name in _FIXED else _ROUNDING
    return np.allclose(stored, fresh[name], rtol=rounding, atol=slack, equal_nan=True)


def _source_faults(runs: Runs, workers: Workers) -> Iterator[str]:
    pairs = zip(runs["source_path"], runs["source_sha256"], strict=True)
    recorded = {
        (path, digest): None
        for paths, digests in pairs
        for path, digest in zip(paths.split("\n"), digests.split("\n"), strict=False)
        if path
    }

    def fault(source: tuple[str, str]) -> str:
        path, digest = source
        try:
            return (
                ""
                if TextFile(local_path(path)).sha256() == digest
                else f"the source {path} has changed"
            )
        except MevidError as error:
            return f"the source is missing or unreadable: {error}"

    return filter(None, (workers if len(recorded) < 1000 else workers.alone()).map(fault, recorded))
