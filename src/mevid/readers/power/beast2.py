"""BEAST 2's `PathSampler`: folders step0, step1 and so on, each with its power in beast.xml."""

import mmap
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from mevid.model.runs import Runs
from mevid.readers.chains.column_roles import matching
from mevid.readers.odatse.presence import has_file, names_in
from mevid.readers.options import ReadOptions
from mevid.readers.power.pieces import join_run
from mevid.readers.power.rows import Rows, table_run
from mevid.readers.recognition import Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import TextFile
from mevid.support.errors import MevidError, os_errors
from mevid.support.paths import recorded_paths
from mevid.support.threads import Workers

_LOG, _SETTINGS = "likelihood.log", "beast.xml"
_STEP = re.compile(r"step\d+")
_STEP_TAG = re.compile(rb"""<run\s[^<>]*?\bspec\s*=\s*["'][\w.]*?(\w*Step)["'][^<>]*>""")
_BETA = re.compile(rb"""\sbeta\s*=\s*["']([^"']*)["']""")
# The default of PathSampleAnalyser's burnInPercentage.
_ANALYSERS_BURN_IN = 0.5
_NO_STEPS = Objection(Likeness.NONE, "is not of BEAST 2's path sampler")


def examine(source: Source, options: ReadOptions) -> Answer:
    path = Path(source.path)
    if source.is_folder:
        inner = [path / name for name in names_in(path) if _STEP.fullmatch(name)]
        steps = inner if any(map(_is_step, inner)) else [path] * _is_step(path)
        return Claim(Likeness.CERTAIN, partial(_read, steps)) if steps else _NO_STEPS
    if not (source.is_text and _could_be_a_log(source) and _is_step(path.parent)):
        return _NO_STEPS
    if path.name == _LOG:
        return Claim(Likeness.CERTAIN, partial(_read, [path.parent]))
    return Objection(
        Likeness.CERTAIN,
        "belongs to one step of BEAST 2's path sampler, and is no sample of the posterior. Give "
        "the folder that holds all the steps",
    )


def _could_be_a_log(source: Source) -> bool:
    """This spares most files a look at their folder."""
    headings = source.table.layout.headings
    return source.path.endswith(_LOG) or any(matching(names[:2], "sample") for names in headings)


def _is_step(folder: Path) -> bool:
    if _STEP.fullmatch(os.path.basename(os.path.abspath(folder))) and has_file(folder / _LOG):
        return True
    return has_file(folder / _SETTINGS) and bool(_step_tag(folder / _SETTINGS))


def _read(steps: list[Path], workers: Workers) -> Runs:
    alone = Workers(on_progress=workers.part(1, len(steps)).advance)
    return join_run(list(workers.map(partial(_read_step, alone), sorted(steps))))


def _read_step(workers: Workers, folder: Path) -> Runs:
    log, settings = folder / _LOG, folder / _SETTINGS
    if not has_file(settings):
        raise MevidError(f"{folder}: has no {_SETTINGS}, which alone holds the step's power.")
    power = _power(settings)
    if not has_file(log):
        raise MevidError(f"{folder}: has no {_LOG}, so this step is missing. Run it.")
    with Source(str(log), workers) as source:
        table = source.table
        found = [matching(names, "likelihood.*") for names in table.layout.headings]
        if not (columns := next(filter(None, found), [])[:1]):
            raise MevidError(f"{log}: has no column named likelihood.")
        chunks = table.read(columns, workers)
        assert source.file
        return table_run(
            table,
            (Rows(np.full(len(lines), power), values[:, 0], lines) for values, lines in chunks),
            source_format="beast2",
            program_burn_in=_ANALYSERS_BURN_IN,
            source_path="\n".join(recorded_paths([str(log), str(settings)])),
            source_sha256=f"{source.file.sha256()}\n{TextFile(str(settings)).sha256()}",
        )


def _power(settings: Path) -> float:
    sampler, tag = _step_tag(settings) or (b"", b"")
    if sampler != b"PathSamplingStep":
        raise MevidError(
            f"{settings}: its <run> is {sampler.decode() or 'no step'}, and mevid reads only the "
            "steps of PathSampler."
        )
    # BEAST leaves out an attribute that has its default.
    text = match[1].decode(errors="replace") if (match := _BETA.search(tag)) else "1"
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise MevidError(f"{settings}: its beta, {text[:40]!r}, is no power between 0 and 1.")


def _step_tag(path: Path) -> tuple[bytes, bytes] | None:
    """The class of the step's sampler, and its whole tag. An alignment of any size comes first."""
    with os_errors(path, "read it"), path.open("rb") as file:
        if not path.stat().st_size:
            return None
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            match = _STEP_TAG.search(text)
            return (match[1], match[0]) if match else None
