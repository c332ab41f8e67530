"""Power posteriors and nested sampling, whose files look like a sample of the posterior.

They are recognised only so that they can be refused by name.
"""

import os
import re
from pathlib import Path

import numpy as np

from mevid.readers.chains.chain import Chain
from mevid.readers.chains.column_roles import matching
from mevid.readers.chains.side_files import read_side_file
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import Layout, plain_name
from mevid.support.errors import MevidError

_NEITHER = Objection(Likeness.NONE, "is neither of power posteriors nor of nested sampling")
_NESTED_ENDINGS = (
    "dead-birth.txt",
    "phys_live-birth.txt",
    "_dead.txt",
    "_phys_live.txt",
    "ev.dat",
    "phys_live.points",
    "equal_weights.txt",
    "post_equal_weights.dat",
)
_NESTED_NAMES = {"nlive", "loglbirth", "logvol"}
_POWER = "power|beta|heat"
_MRBAYES_ID = re.compile(r"\[ID: *\d+\]")
# A convention: MCMC's likelihood rises in half of its moves, and nested sampling's in all but those
# among its last live points. With fewer rows than this, a chain may still be climbing.
_NESTED_RISES, _FEWEST_ROWS = 0.75, 100
# A convention: a ladder of powers moves one way this many times for each time that it turns back.
_STEPS_PER_TURN = 10


def power_posterior(sign: str) -> str:
    return (
        f"is a power-posterior log ({sign}), not a sample of the posterior. Use its sampler's "
        "stepping-stone estimate"
    )


def nested_sampling(sign: str) -> str:
    return (
        f"is the output of nested sampling ({sign}), not an MCMC chain. Use its sampler's own "
        "evidence"
    )


def examine(source: Source, options: ReadOptions) -> Objection:
    reason = ""
    if source.is_folder and _is_beast_step(Path(source.path, "step0")):
        reason = power_posterior("it holds the steps of BEAST 2's path sampler")
    elif source.is_text:
        layout = source.table.layout
        reason = _by_names(layout) or _by_path(source.path, layout)
    return Objection(Likeness.CERTAIN, reason) if reason else _NEITHER


def _by_names(layout: Layout) -> str:
    for names in layout.headings:
        plain = list(map(plain_name, names))
        if signs := _NESTED_NAMES.intersection(plain):
            return nested_sampling(f"it has the column {names[plain.index(max(signs))]}")
        if plain[1:] == ["power", "likelihood"] or plain[:3] == ["step", "power", "run1"]:
            return power_posterior(f"it has the column {names[1]}")
        for name in names:
            stem = name.removesuffix("theta")
            if stem.endswith(".") and {f"{stem}source", f"{stem}destination"} <= set(names):
                return power_posterior(f"BEAST 1's path sampling, with the power in {name}")
    return ""


def _by_path(path: str, layout: Layout) -> str:
    """For the files whose own content does not tell."""
    if not layout.headings:
        is_nested = path.endswith(_NESTED_ENDINGS)
        return nested_sampling("PolyChord and MultiNest name their files so") * is_nested
    folder = Path(path).parent
    if run_id := _MRBAYES_ID.search(layout.preamble):
        for steps in sorted(folder.glob("*.ss")):
            if run_id[0] in (read_side_file(steps) or ""):
                return power_posterior(f"MrBayes wrote {steps.name} with the same ID")
    if layout.headings[0][0] == "Sample" and _is_beast_step(folder):
        return power_posterior("beast.xml beside it is a step of BEAST 2's path sampler")
    return ""


def _is_beast_step(folder: Path) -> bool:
    return "PathSamplingStep" in (read_side_file(folder / "beast.xml") or "")


def nested_sibling(root: str) -> str:
    """The name of a file that shows ROOT.txt to be PolyChord's or MultiNest's, or ''."""
    endings = (*_NESTED_ENDINGS, ".stats", "stats.dat")
    paths = (root + gap + ending for ending in endings for gap in ("", "_"))
    return os.path.basename(next(filter(os.path.isfile, paths), ""))


def refuse_by_numbers(path: str, chain: Chain, parameters: list[str]) -> None:
    for index in matching(parameters, _POWER):
        column = chain.sample[:, index]
        if 0 <= column.min() < column.max() <= 1:
            moves = np.diff(column)
            rises, falls = np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)
            if column.max() == 1 or _STEPS_PER_TURN * min(rises, falls) <= max(rises, falls):
                sign = f"the column {parameters[index]} steps between 1 and 0"
                raise MevidError(f"{path}: {power_posterior(sign)}.")
    density = chain.log_posterior if chain.log_likelihood is None else chain.log_likelihood
    weight = chain.draw_weight
    if weight is None or density is None or len(weight) < _FEWEST_ROWS or not (weight % 1).any():
        return
    if np.mean(density[1:] > density[:-1]) > _NESTED_RISES:
        sign = "its rows have weights, and rise in likelihood"
        raise MevidError(f"{path}: {nested_sampling(sign)}.")
