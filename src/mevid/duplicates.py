"""Recognising one run in two forms: a copy, its folder and its fx.txt, or its own beginning."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mevid.run import Array, Runs


def fuller_form(runs: Runs) -> Array:
    """For each run, the index of the fullest run that holds all of it; usually its own."""
    is_chain = runs.kind == "posterior"
    lengths = runs.lengths("draw" if is_chain else "tstep")
    fuller = np.arange(len(runs))
    unfinished, digests = runs["unfinished"], runs["source_sha256"]

    def fullness(run: int) -> tuple[int, ...]:
        return lengths[run], not unfinished[run], len(digests[run]), _steps(runs, run), -run

    for group, length in (*_with_same_key(runs), *_with_same_values(runs, lengths)):
        fullest = max(group, key=fullness)
        for run in group:
            if length in (None, lengths[run]):
                fuller[run] = max(fuller[run], fullest, key=fullness)
    while (fuller[fuller] != fuller).any():
        fuller = fuller[fuller]
    return fuller


def _steps(runs: Runs, run: int) -> int:
    """Stands for the size of a folder's logs."""
    return int(np.nansum(runs["effective_points"][run])) if "effective_points" in runs else 0


def _with_same_key(runs: Runs) -> Iterator[tuple[list[int], None]]:
    """ODAT-SE runs with the same fx.txt, or exchange runs that begin with the same steps."""
    if runs.kind != "least_squares":
        return
    for keys in (
        [digests[:64] for digests in runs["source_sha256"]],
        runs["opening_sha256"].tolist(),
    ):
        groups = defaultdict(list)
        for run, key in enumerate(keys if any(keys) and len(set(keys)) < len(keys) else ()):
            groups[key].append(run)
        yield from ((group, None) for key, group in groups.items() if key and len(group) > 1)


def _with_same_values(runs: Runs, lengths: Array) -> Iterator[tuple[list[int], int]]:
    """Runs that agree over their first `length` rows. Sorting by the last makes them neighbours."""
    main = runs["log_likelihood" if runs.kind == "posterior" else "log_z"]
    # Mean f survives where log Z underflowed, and where an unfinished run lacks its first value.
    mean = runs.arrays.get("fx_mean", main)

    def agree(one: int, other: int, length: int) -> bool:
        names = ["log_likelihood"] if runs.kind == "posterior" else ["beta", "log_z", "fx_mean"]
        if runs["unfinished"][[one, other]].any() and np.isfinite(mean[one, 0]):
            names.remove("log_z")
        pairs = (runs[name][[one, other], :length] for name in names)
        return all(np.allclose(a, b, 1e-11, 1e-13, equal_nan=True) for a, b in pairs)

    for length in sorted(set(lengths.tolist())):
        members = np.flatnonzero(lengths >= length)
        first, second = (
            np.nan_to_num(values[members, length - 1]).clip(-1e38, 1e38) for values in (mean, main)
        )
        order = np.lexsort((second, first.astype(np.float32)))
        members, first, second = members[order], first[order], second[order]
        unfinished = runs["unfinished"][members]
        close = np.isclose(first[1:], first[:-1], rtol=1e-11, atol=1e-13) & (
            np.isclose(second[1:], second[:-1], rtol=1e-11) | unfinished[1:] | unfinished[:-1]
        )
        group: list[int] = []
        for one, other in zip(members[:-1][close], members[1:][close], strict=True):
            if agree(one, other, length):
                if group and group[-1] != one:
                    yield group, length
                    group = []
                group += [other] if group else [one, other]
        if group:
            yield group, length
