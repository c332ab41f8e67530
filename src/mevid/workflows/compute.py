"""Adding the evidence to an archive."""

import os

from mevid.evidence.computing import compute
from mevid.evidence.options import Options
from mevid.evidence.result import Result
from mevid.model.runs import Runs
from mevid.storage import archive
from mevid.support.files import check_outputs
from mevid.support.locks import exclusively
from mevid.support.threads import Workers
from mevid.workflows import protection
from mevid.workflows.archives import load


def compute_archive(
    path: str, options: Options, workers: Workers, output: str, force: bool
) -> tuple[Runs, Result]:
    """`output` stays locked from the reading on, so that no appended run can be missed."""
    in_place = os.path.realpath(output) == os.path.realpath(path)
    with exclusively(output):
        runs, result = compute(load(path, to_rewrite=in_place), options, workers)
        if not in_place:
            check_outputs([output], runs.source_paths())
        if not (in_place or force):
            protection.refuse_losing(output, runs)
        archive.write(runs, output)
    return runs, result
