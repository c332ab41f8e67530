"""UltraNest's folder. chains/run.txt has the run, and chains/weighted_post.txt its positions."""

import os
from functools import partial
from pathlib import Path

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.nested.files import RunFiles, existing
from mevid.readers.nested.run import nested_run
from mevid.readers.nested.table import points_in
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Answer, Claim, Likeness, Objection, claim_folder_of_runs
from mevid.readers.source import Source
from mevid.support.paths import uncompressed
from mevid.support.text import numbered_names
from mevid.support.threads import Workers

_RUN = os.path.join("chains", "run.txt")
_POSITIONS = os.path.join("chains", "weighted_post.txt")
_FILES = (
    _RUN,
    _POSITIONS,
    os.path.join("chains", "weighted_post_untransformed.txt"),
    os.path.join("chains", "equal_weighted_post.txt"),
    os.path.join("info", "results.json"),
    os.path.join("info", "post_summary.csv"),
    os.path.join("results", "points.hdf5"),
)
_NAMES = tuple(map(os.path.basename, _FILES))
_NOT_ULTRANEST = Objection(Likeness.NONE, "is not of a folder of UltraNest")


def examine(source: Source, options: ReadOptions) -> Answer:
    if source.is_folder:
        folder = source.path
    elif uncompressed(source.path).endswith(_NAMES):
        folder = os.path.normpath(os.path.join(os.path.dirname(source.path), os.pardir))
    else:
        return _NOT_ULTRANEST
    paths = [existing(os.path.join(folder, name)) for name in _FILES]
    run, positions = paths[:2]
    # A file of the user's can have such a name, in a folder next to `chains`.
    is_of_the_run = source.is_folder or any(p and os.path.samefile(p, source.path) for p in paths)
    if run and positions and is_of_the_run:
        return Claim(Likeness.CERTAIN, partial(_read, run, positions))
    # Such as UltraNest's log_dir, which holds run1, run2 and so on.
    if source.is_folder and (inner := list(Path(folder).glob(f"*/{_RUN}"))):
        return claim_folder_of_runs(source.path, inner)
    return _NOT_ULTRANEST


def companions(path: str) -> list[str]:
    """If the path is that of a run.txt, the other names that stand for the same run."""
    if not path.endswith(_RUN):
        return []
    return [path.removesuffix(_RUN) + name for name in _FILES if name != _RUN]


def _read(run_path: str, positions_path: str, workers: Workers) -> Runs:
    files = RunFiles(workers)
    points, _ = points_in(run_path, *files.read(run_path))
    rows, header = files.read(positions_path)
    # After the weight and the log likelihood come the parameters.
    if np.array_equal(rows[:, 1], points.log_likelihood):
        names = header[2:] or numbered_names(rows.shape[1] - 2)
        run = nested_run(run_path, points._replace(sample=rows[:, 2:]), names, [])
    else:
        note = f"{positions_path} holds other points, so the parameters are left out."
        run = nested_run(run_path, points, [], [note])
    return files.recorded_in(run, "ultranest")
