"""Short unique labels for runs, from their paths."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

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
    stem = _stem(name)
    # The logs of a run with no fx.txt lie in the folder of rank 0.
    if stem in ("result", "combined", "weight") and name.endswith(".txt") and folders[-1:] == ["0"]:
        folders.pop()
    if name == "likelihood.log" and folders and re.fullmatch(r"step\d+", folders[-1]):
        folders[-1] = stem = ""
    # UltraNest's runs differ only in their folder.
    if name == "run.txt" and folders[-1:] == ["chains"]:
        folders[-1] = stem = ""
    return list(filter(_is_telling, (*folders, stem))) or [stem or "run"]


@lru_cache(256)
def _stem(name: str) -> str:
    # Nested samplers' runs differ only in their root.
    if name.endswith(("dead-birth.txt", "_ev.dat", "-ev.dat")):
        return name.removesuffix("dead-birth.txt").removesuffix("ev.dat").rstrip("_-")
    base, _, extension = uncompressed(name).rpartition(".")
    stem = base if base and not extension.isdigit() else uncompressed(name)
    # The first stone of power posteriors stands for all of them.
    return re.sub(r"_stone_\d+$", "", stem)


@lru_cache(256)
def _is_telling(part: str) -> bool:
    return part.lower() not in _SAY_NOTHING
