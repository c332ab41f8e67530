"""Joining runs into one dataset in which each counts once, and nothing of the user's is lost."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mevid.model.identity import find_representatives
from mevid.model.provenance import now, with_history
from mevid.model.runs import Runs
from mevid.model.schema import DERIVED
from mevid.model.stacking import stack
from mevid.model.version import REDUCTION_VERSION, __version__
from mevid.readers.collection.changed_sources import refuse_changed_sources
from mevid.readers.collection.labels import labels
from mevid.readers.collection.metadata import Metadata, user_variables
from mevid.readers.collection.one_model import check_one_model
from mevid.readers.collection.repeated_runs import drop_repeats
from mevid.support.text import listing


class Merged(NamedTuple):
    runs: Runs
    warnings: list[str]


def merge(
    parts: Sequence[Runs],
    metadata: Metadata,
    *,
    onto: Runs | None = None,
    keep_repeats: bool = False,
) -> Merged:
    """`onto` is an archive's runs, which keep their labels and lose what `compute` derived.

    With `keep_repeats`, the runs are not compared at all, so it is not for use with `onto`.
    """
    attrs, run_attrs = metadata
    old = [onto.without(*DERIVED)] if onto else []
    runs = stack(check_one_model([*old, *parts]))
    first_new = len(onto) if onto else 0
    is_new = np.arange(len(runs)) >= first_new
    versions = np.where(is_new, REDUCTION_VERSION, runs.optional("reduction_version"))
    runs = runs.updated(reduction_version=versions)
    runs = replace(runs, user_variables=user_variables(runs, run_attrs, is_new))

    warnings: list[str] = []
    if not keep_repeats and len(runs) > 1:
        representative = find_representatives(runs)
        refuse_changed_sources(runs, representative, first_new)
        runs, warnings = drop_repeats(runs, representative, first_new)
    kept = onto["run"].tolist() if onto else []
    new = labels(runs.first_paths()[first_new:], kept) if len(runs) > first_new else []
    created = {"title": runs.kind.title, "source": f"mevid {__version__}", "date_created": now()}
    added = [path or "arrays" for part in parts for path in part.first_paths()]
    words = ["ingest", *["--append"] * bool(onto), listing(added, 4)]
    words += [f"--attr {name}={value}" for name, value in attrs.items()]
    words += [f"--run-attr {name}={value}" for name, value in run_attrs.items()]
    attrs = with_history({**created, **runs.attrs, **attrs}, " ".join(words))
    return Merged(replace(runs.updated(run=kept + new), attrs=attrs), warnings)
