"""Adding new evaluations to runs, by a Python function or by the user's solver."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from mevid.evidence import computing
from mevid.evidence.least_squares.integration.making import make_integration
from mevid.evidence.least_squares.integration.space import load_settings
from mevid.evidence.options import Options
from mevid.evidence.packages import package_of
from mevid.evidence.request import Request
from mevid.evidence.result import Result
from mevid.model.integrations import Integration, stored_integrations, with_integration
from mevid.model.provenance import with_history
from mevid.model.runs import Runs
from mevid.readers.odatse.mapper import Command, Mapper
from mevid.storage import archive
from mevid.support.errors import MevidError
from mevid.support.files import check_outputs
from mevid.support.locks import exclusively
from mevid.support.spelling import argument
from mevid.support.threads import Workers
from mevid.workflows import journal, protection
from mevid.workflows.archives import load


def integrate(runs: Runs, request: Request, workers: Workers) -> Runs:
    runs = computing.current_runs(runs, workers)
    integrated = package_of(runs.kind).integrate(runs, request, workers)
    return _record_and_compute(integrated, request, workers)[0]


def _record_and_compute(runs: Runs, request: Request, workers: Workers) -> tuple[Runs, Result]:
    words = f"integrate {request.command}, seed={request.seed} evaluations={request.evaluations}"
    recorded = replace(runs, attrs=with_history(runs.attrs, words))
    return computing.compute(recorded, Options(), workers)


def integrate_archive(
    path: str,
    command: Command,
    settings_path: str | None,
    evaluations: int | None,
    seed: int,
    output: str,
    force: bool,
    workers: Workers,
    report: Callable[[str], None],
) -> tuple[Runs, Result]:
    """The archive is locked only at the end, since the solver may work for hours."""
    in_place = os.path.realpath(output) == os.path.realpath(path)
    before = computing.current_runs(load(path, to_rewrite=in_place), workers)
    if not before.kind.is_upstream:
        raise MevidError(
            f"{path}: holds {before.kind.run_noun}s, and a command can evaluate only ODAT-SE's f. "
            "For chains, give the log posterior to mevid.integrate in Python."
        )
    settings = load_settings(before, settings_path or _recorded_settings(before))

    def check_output(runs: Runs) -> None:
        check_outputs([output], [*runs.source_paths(), settings.path])
        if not (in_place or force):
            protection.refuse_losing(output, runs)

    check_output(before)
    scratch = Path(f"{output}.integrating-{seed}")
    mapper = Mapper(command, settings, scratch)
    with journal.claimed(scratch):
        evaluate = journal.Journal(scratch, mapper, report)
        request = Request(evaluate, command.line, evaluations, seed, report=report)
        new = make_integration(journal.starting_point(scratch, before), settings, request)
        with exclusively(output):
            # Other jobs may have added runs or integrations meanwhile.
            runs = _with_new(load(path, to_rewrite=True) if in_place else before, before, new)
            check_output(runs)
            runs, result = _record_and_compute(runs, request, workers)
            archive.write(runs, output)
    return runs, result


def _with_new(runs: Runs, before: Runs, new: Integration) -> Runs:
    if not set(before["source_sha256"]) & set(runs["source_sha256"]):
        raise MevidError(
            "the archive was replaced by other runs while the solver worked, so nothing was "
            "written. Restore it and give the same command, which resumes."
        )
    # A job that died just after writing the archive has left its batches behind.
    return runs if any(map(new.repeats, stored_integrations(runs))) else with_integration(runs, new)


def _recorded_settings(runs: Runs) -> str:
    """The settings on disk, and never the archive's copy, since settings can name programs."""
    recorded = [path for path in runs.source_paths() if path.lower().endswith(".toml")]
    if present := next(filter(os.path.isfile, recorded), None):
        return present
    missing = f"{recorded[0]} is no longer there" if recorded else "the archive names no settings"
    raise MevidError(f"{missing}. Name the runs' input.toml with {argument('input')}.")
