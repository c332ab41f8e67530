"""Short unique labels for runs, from their paths."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from mevid.support.paths import uncompressed

_SAY_NOTHING = {"", "fx", "output", "result", "results", "combined", "weight"}


def labels(paths: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """The last telling part of each path, with as many of its parents as make it unique."""
    taken = set(taken)
    parts = {path: _telling_parts(path) for path in paths}
    names = {path: telling[-1] for path, telling in parts.items()}
    for depth in range(2, max(map(len, parts.values())) + 1):
        counts = Counter(names.values())
        clashing = [path for path, name in names.items() if counts[name] > 1 or name in taken]
        if not clashing:
            break
        longer = {path: "/".join(parts[path][-depth:]) for path in clashing}
        # Paths that no parent could tell apart are numbered instead.
        alike = Counter(tuple(parts[path]) for path in clashing)
        names |= {path: name for path, name in longer.items() if alike[tuple(parts[path])] == 1}
    return numbered_apart([names[path] for path in paths], taken)


def numbered_apart(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """The names, with -2, -3 and so on after those that are already in use."""
    taken, chosen, numbers = set(taken), [], Counter[str]()
    for name in names:
        label = name
        while label in taken:
            numbers[name] += 1
            label = f"{name}-{numbers[name] + 1}"
        taken.add(label)
        chosen.append(label)
    return chosen


def _telling_parts(path: str) -> list[str]:
    *folders, name = path.split(os.sep)
    stem = uncompressed(name)
    base, _, extension = stem.rpartition(".")
    stem = base if base and not extension.isdigit() else stem
    # The logs of a run with no fx.txt lie in the folder of rank 0.
    if stem in ("result", "combined", "weight") and name.endswith(".txt") and folders[-1:] == ["0"]:
        folders.pop()
    # The first stone of power posteriors stands for all of them.
    stem = re.sub(r"_stone_\d+$", "", stem) if "_stone_" in stem else stem
    if name == "likelihood.log" and folders and re.fullmatch(r"step\d+", folders[-1]):
        folders[-1] = stem = ""
    # UltraNest's runs differ only in their folder, and other nested samplers' only in their root.
    if name == "run.txt" and folders[-1:] == ["chains"]:
        folders[-1] = stem = ""
    elif name.endswith(("dead-birth.txt", "_ev.dat", "-ev.dat")):
        stem = name.removesuffix("dead-birth.txt").removesuffix("ev.dat").rstrip("_-")
    return [part for part in (*folders, stem) if part.lower() not in _SAY_NOTHING] or [
        stem or "run"
    ]
