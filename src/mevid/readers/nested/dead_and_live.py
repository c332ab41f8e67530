"""PolyChord and MultiNest, which keep a run's dead and live points in two files without headers.

| program         | dead points          | after the parameters         |
| PolyChord       | ROOT_dead-birth.txt  | log L, birth                 |
| MultiNest       | ROOTdead-birth.txt   | log L, birth, log mass, mode |
| older MultiNest | ROOTev.dat           | log L, log mass, mode        |

The files of live points lack the log mass.
"""

import math
import os
import re
from functools import partial
from itertools import product

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.chains.side_files import read_side_file
from mevid.readers.nested.files import RunFiles, existing
from mevid.readers.nested.run import GivenPoints, constant_live, nested_run
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import TextFile
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.paths import uncompressed
from mevid.support.text import numbered_names
from mevid.support.threads import Workers

# For each file of dead points, that of the live ones. The first is preferred.
_LIVE_FILES = {"dead-birth.txt": "phys_live-birth.txt", "ev.dat": "phys_live.points"}
_DEAD_ENDINGS = tuple(_LIVE_FILES)
# A longer ending comes before any that it ends with.
_OWN_ENDINGS = (
    *_DEAD_ENDINGS,
    *_LIVE_FILES.values(),
    "post_equal_weights.dat",
    "post_separate.dat",
    "_equal_weights.txt",
    "_phys_live.txt",
    "_dead.txt",
)
_SHARED_ENDINGS = (
    *("_prior.txt", ".prior_info", ".stats", ".resume", ".paramnames", ".ranges", ".maximum"),
    *(".properties.ini", "stats.dat", "resume.dat", "live.points", "summary.txt"),
    *("IS.iterinfo", "IS.points", "IS.ptprob", "params.json", "stats.json"),
)
_ENDINGS = (*_OWN_ENDINGS, *_SHARED_ENDINGS)
_NEITHER = Objection(Likeness.NONE, "is no file of PolyChord or MultiNest")
# A convention: the live file may lack this share of the points that the first mass implies.
_MISCOUNT = 0.05


def examine_name(source: Source, options: ReadOptions) -> Answer:
    """For the files whose name tells, which need not hold a table."""
    name = uncompressed(source.path)
    if not (source.file and name.endswith(_ENDINGS)):
        return _NEITHER
    if dead := _dead_file(name, next(filter(name.endswith, _ENDINGS))):
        return Claim(Likeness.CERTAIN, partial(_read, dead))
    if name.endswith(_OWN_ENDINGS) and not source.table.layout.headings:
        return Objection(
            Likeness.CERTAIN,
            "is named as PolyChord and MultiNest name their files, but the evidence needs the "
            "run's dead points too: ROOT_dead-birth.txt (from write_dead), ROOTdead-birth.txt, or "
            "ROOTev.dat with ROOTphys_live.points. Put these beside it",
        )
    return _NEITHER


def examine_posterior(source: Source, options: ReadOptions) -> Answer:
    """For ROOT.txt, which only the files beside it tell from a chain."""
    name = uncompressed(source.path)
    if source.is_text and name.endswith(".txt") and (dead := _dead_file(name, ".txt")):
        return Claim(Likeness.CERTAIN, partial(_read, dead))
    return _NEITHER


def companions(path: str) -> list[str]:
    """If the path is that of a run's dead points, the other names that stand for the same run."""
    if not path.endswith(_DEAD_ENDINGS):
        return []
    root = path.removesuffix(next(filter(path.endswith, _DEAD_ENDINGS)))
    names = product({root, root.removesuffix("_")}, (*_ENDINGS, ".txt"))
    return [
        start + ending
        for start, ending in names
        if start + ending != path and _dead_file(start + ending, ending) == path
    ]


def _dead_file(name: str, ending: str) -> str:
    root = name.removesuffix(ending)
    paths = (f"{root}dead-birth.txt", f"{root}_dead-birth.txt", f"{root}ev.dat")
    dead = next(filter(None, map(existing, paths)), "")
    # Other files end in ev.dat too, such as stdev.dat.
    is_chance = uncompressed(dead).endswith("ev.dat") and not existing(f"{root}phys_live.points")
    return "" if is_chance else dead


def _read(dead_path: str, workers: Workers) -> Runs:
    ending = next(filter(uncompressed(dead_path).endswith, _DEAD_ENDINGS))
    root = uncompressed(dead_path).removesuffix(ending)
    files, live_path = RunFiles(workers), existing(root + _LIVE_FILES[ending])
    dead, header = files.read(dead_path)
    # PolyChord empties this file when it ends.
    live = files.read(live_path)[0] if live_path and TextFile(live_path).head.strip() else None
    # MultiNest's ROOT can end in _, so only its numbers of the modes tell the two programs apart.
    is_multinest = bool(((dead[:, -1] >= 1) & (dead[:, -1] == dead[:, -1].round())).all())
    trailing = 2 if not is_multinest else 3 if ending == "ev.dat" else 4
    if dead.shape[1] < trailing or (ending == "ev.dat" and not is_multinest):
        raise MevidError(f"{dead_path}: lacks the last columns that its sampler writes.")
    if live is not None and live.shape[1] != dead.shape[1] - is_multinest:
        raise MevidError(f"{live_path}: its columns do not match those of {dead_path}.")
    if not is_multinest:
        points, notes = _polychord(dead, live), _impossible_share(root.removesuffix("_"))
    elif live is None:
        raise MevidError(
            f"{dead_path}: the run's last live points, {root}{_LIVE_FILES[ending]}, are missing. "
            "Put that file beside it."
        )
    else:
        points, notes = _multinest(dead, live, trailing, dead_path, live_path), []
    names = _names(root, header, dead.shape[1] - trailing)
    run = nested_run(dead_path, points, names, notes)
    return files.recorded_in(run, "multinest" if is_multinest else "polychord")


def _polychord(dead: Array, live: Array | None) -> GivenPoints:
    """The two files are not written at one moment, so a point can be in both."""
    if live is not None:
        known = {row.tobytes() for row in dead[dead[:, -2] >= live[:, -2].min()]}
        dead = np.concatenate([dead, live[[row.tobytes() not in known for row in live]]])
    return GivenPoints(dead[:, -2], dead[:, :-2], birth=dead[:, -1])


def _multinest(
    dead: Array, live: Array, trailing: int, dead_path: str, live_path: str
) -> GivenPoints:
    # The first dead point stands for one part in as many as there are live points.
    if not math.isclose(math.exp(-dead[:, -2].max()), len(live), rel_tol=_MISCOUNT, abs_tol=2):
        raise MevidError(
            f"{live_path}: has {len(live):,} points, which the prior masses of the dead points do "
            "not fit. One of the two files is cut short, or they are of different runs."
        )
    rows = np.concatenate([dead, np.insert(live, -1, np.nan, axis=1)])
    points = GivenPoints(rows[:, -trailing], rows[:, :-trailing])
    if trailing == 4:
        points = points._replace(birth=rows[:, -3])
    else:
        points = points._replace(live=constant_live(points.log_likelihood, len(live)))
    if rows[:, -1].min() < rows[:, -1].max():
        return points._replace(mode=rows[:, -1], log_mass=rows[:, -2])
    # Each death lowers the log of the mass by 1 / n. Writers that take log(1 + 1 / n) for that
    # drift by up to one death for each unit, and differ at the two ends.
    depth = np.ptp(dead[:, -2])
    if abs(depth * len(live) - len(dead)) > _MISCOUNT * len(live) + depth + 2:
        raise MevidError(
            f"{dead_path}: by the prior masses, some dead points are missing or are there twice."
        )
    return points


def _names(root: str, header: list[str], count: int) -> list[str]:
    texts = (read_side_file(f"{one}.paramnames") for one in (root, root.removesuffix("_")))
    lines = next(filter(None, texts), "").splitlines()
    listed = [line.split()[0].removesuffix("*") for line in lines if line.strip()]
    numbered = numbered_names(count)
    return next(names for names in (listed, header[:count], numbered) if len(names) == count)


def _impossible_share(root: str) -> list[str]:
    """PolyChord draws from the prior until it has `nprior` points above its log of zero."""
    path = f"{root}.prior_info"
    counts = dict(re.findall(r"(\w+) *= *(\d{1,15})", read_side_file(path) or ""))
    kept, drawn = (int(counts.get(name, 0)) for name in ("nprior", "ndiscarded"))
    if not 0 < kept < drawn:
        return []
    return [
        f"only {kept:,} of {drawn:,} draws from the prior had a likelihood above 0, as "
        f"{os.path.basename(path)} says. Like PolyChord's own, this evidence is for the prior cut "
        f"down to those. For the whole prior, add {math.log(kept / drawn):.3f}."
    ]
