"""Whether mevid is right, or says that it is not, on real fits that the sampler often fails."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import mevid
from benchmarks.fit_problems import CALIBRATION, FITS, HELD_OUT, SETTINGS, run_fit

MANY = 16
_WITH_MODES = ("peaks2", "peaks3", "layers2", "doublet", "decays", "precession")
MANY_SEEDS = [("gauss3", "fine"), *((name, "default") for name in _WITH_MODES)]
ADVICE_FITS = ["peaks2", "doublet", "decays", "precession", "truncation_rod"]
OBJECTIVE_FITS = ["peaks1", "eckerle4", "lifetime", "fermi_edge"]
# What the references themselves may be off by.
REFERENCE_ERROR = {"peaks4": 0.1}
USUAL_REFERENCE_ERROR = 0.005


class Outcome(NamedTuple):
    source: str
    miss: float
    error: float
    reliable: bool
    bound_holds: bool


def folders_of(root, name, setting, count=None, solver=None):
    count = count or (MANY if (name, setting) in MANY_SEEDS else SETTINGS[setting].seeds)
    parent = Path(root, f"{name}-{setting}" + "-root" * bool(solver))
    for seed in range(1, count + 1):
        if not (parent / f"s{seed}/output/fx.txt").exists():
            run_fit(name, setting, seed, parent / f"s{seed}", solver)
    return [parent / f"s{seed}" for seed in range(1, count + 1)]


@cache
def ingested(root, name, setting, as_folders):
    folders = folders_of(root, name, setting)
    return mevid.ingest([f if as_folders else f / "output/fx.txt" for f in folders], jobs=1)


def outcome(name, source, runs, **options):
    fit, slack = FITS[name], REFERENCE_ERROR.get(name, USUAL_REFERENCE_ERROR)
    result = mevid.compute(runs, fit.ndata, jobs=1, **options)
    return Outcome(
        source,
        result.pooled_log_evidence.item() - fit.log_evidence,
        np.hypot(result.pooled_error.item(), slack),
        result.pooled_reliable.item(),
        not result.pooled_lower_bound > fit.log_evidence + 3 * slack,
    )


def outcomes_of(root, name):
    """Every run alone, each setting's runs in fours and all together, from fx.txt and folders.

    Where mevid asks whether groups are exchangeable, each result is taken again with the answer.
    """
    found = []
    for setting in (key for key, value in SETTINGS.items() if not value.is_for_advice):
        for source, as_folders in (("fx.txt", False), ("folder", True)):
            runs = ingested(root, name, setting, as_folders)
            count = runs.sizes["run"]
            pools = [slice(start, start + 4) for start in range(0, count, 4)]
            pools += [slice(None)] * (count > 4)
            chosen = [(f"one {source}", [run]) for run in range(count)]
            chosen += [(f"pooled {source}", pool) for pool in pools]
            answers = [None]
            if as_folders and "possibly_exchangeable" in runs and runs.possibly_exchangeable.any():
                answers.append(FITS[name].exchangeable or "none")
            found += [
                outcome(name, label, runs.isel(run=some), exchangeable=answer)
                for label, some in chosen
                for answer in answers
            ]
    return found


def tally(outcomes):
    reliable = [one for one in outcomes if one.reliable]
    excess = np.array([abs(one.miss) - 3 * one.error for one in reliable])
    return [
        str(len(outcomes)),
        str(len(reliable)),
        f"{np.mean(excess < 0):.0%}" if reliable else "-",
        max(excess.max(), 0) if reliable else "-",
        np.sqrt(np.median([one.miss**2 for one in reliable])) if reliable else "-",
        f"{np.mean([one.bound_holds for one in outcomes]):.1%}",
    ]


TALLY_HEADINGS = "results|reliable|within 3|worst beyond 3|median error|bound holds"


def verdict_rows(by_name):
    """For each half: a row for each problem, for each sort of source, and for all."""
    for half, names in (("calibration", CALIBRATION), ("held out", HELD_OUT)):
        everything = [one for name in names for one in by_name[name]]
        for name in names:
            yield [half, f"`{name}` ({len(FITS[name].lower)})", *tally(by_name[name])]
        for source in ("one fx.txt", "pooled fx.txt", "one folder", "pooled folder"):
            yield [half, source, *tally([one for one in everything if one.source == source])]
        yield [half, "**all**", *tally(everything)]


def many_seeds_row(root, case):
    name, setting = case
    runs, row = ingested(root, name, setting, True), [f"`{name}`, {setting}"]
    for answer in (None, FITS[name].exchangeable or "none"):
        one = outcome(name, "", runs, exchangeable=answer)
        row += [f"{one.miss:+.2f} ± {one.error:.2f}", "yes" if one.reliable else "no"]
    return row


def advice_row(root, name):
    """The error after each of mevid's recommendations in turn, starting from one short run."""
    answer = FITS[name].exchangeable or "none"

    def typical(runs, **options):
        result = mevid.compute(runs, FITS[name].ndata, jobs=1, **options)
        return np.median(abs(result.peak_log_evidence - FITS[name].log_evidence))

    short, longer = (ingested(root, name, key, True) for key in ("short", "short_x4"))
    pooled = (abs(outcome(name, "", runs, exchangeable=answer).miss) for runs in (short, longer))
    alone = typical(ingested(root, name, "short", False)), typical(short, exchangeable=answer)
    return [f"`{name}`", *alone, *pooled]


def objective_row(root, name):
    """Runs on the root of the sum of squares, against the sum's own evidence and noise."""
    fit = FITS[name]
    folders = folders_of(root, name, "default", 4, solver={"name": "sim-trhepd-rheed"})
    result = mevid.compute(mevid.ingest(folders, jobs=1), fit.ndata, jobs=1)
    misses, noise = result.peak_log_evidence - fit.log_evidence, (2 * fit.beta) ** -0.5
    return [
        f"`{name}`",
        float(np.sqrt(np.mean(misses**2))),
        float(np.sqrt(np.mean(result.peak_error**2))),
        f"{float(abs(result.noise_sigma / noise - 1).max()):.1%}",
    ]
