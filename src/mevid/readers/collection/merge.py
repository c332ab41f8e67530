"""Joining runs into one dataset in which each counts once, and nothing of the user's is lost."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mevid.model.provenance import now, with_history
from mevid.model.runs import Runs, stack
from mevid.model.version import __version__
from mevid.readers.collection.labels import labels
from mevid.readers.collection.metadata import metadata, user_variables
from mevid.readers.collection.one_model import check_one_model
from mevid.readers.collection.repeated_runs import drop_repeats
from mevid.support.text import listing

_TITLES = {
    "least_squares": "Model evidence from ODAT-SE runs",
    "tempered": "Model evidence from tempered SMC runs",
    "posterior": "Model evidence from MCMC chains",
}


class Merged(NamedTuple):
    runs: Runs
    warnings: list[str]


def merge(
    parts: Sequence[Runs],
    attrs: Mapping[str, Any] | None = None,
    run_attrs: Mapping[str, Any] | None = None,
    *,
    onto: Runs | None = None,
    keep_repeats: bool = False,
) -> Merged:
    """`onto` is an archive's runs, which keep their labels and lose what `compute` derived."""
    attrs, run_attrs = metadata(attrs, "--attr"), metadata(run_attrs, "--run-attr")
    old = [onto.without("compute", "pool")] if onto else []
    runs = stack(check_one_model([*old, *parts]))
    first_new = len(onto) if onto else 0
    is_new = np.arange(len(runs)) >= first_new
    runs = replace(runs, user_variables=user_variables(runs, run_attrs, is_new))

    warnings: list[str] = []
    if not keep_repeats and len(runs) > 1:
        runs, warnings = drop_repeats(runs, first_new)
    kept = runs["run"][:first_new].tolist()
    new = labels(runs.first_paths()[first_new:], kept) if len(runs) > first_new else []
    created = {"title": _TITLES[runs.kind], "source": f"mevid {__version__}", "date_created": now()}
    added = [path or "arrays" for part in parts for path in part.first_paths()]
    words = ["ingest", *["--append"] * bool(onto), listing(added, 4)]
    words += [f"--attr {name}={value}" for name, value in attrs.items()]
    words += [f"--run-attr {name}={value}" for name, value in run_attrs.items()]
    attrs = with_history({**created, **runs.attrs, **attrs}, " ".join(words))
    return Merged(replace(runs.updated(run=kept + new), attrs=attrs), warnings)
