"""Results as text: the documented format, a tidy CSV table, and reports for the terminal."""

import os

from mevid import evidence
from mevid.evidence.upstream_curve import mean_curve
from mevid.model.runs import Runs
from mevid.output.text.upstream_text import format_curve
from mevid.support.files import check_outputs, refuse_replacing_archive, replacing, write_all
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers, allowed_jobs


def export(runs: Runs, path: AnyPath) -> None:
    """A name that ends in .csv gives the tidy table, and any other the documented format."""
    check_outputs([path], runs.source_paths())
    if not os.fspath(path).lower().endswith(".csv"):
        write_all({path: as_text(runs).encode()})
        return
    from mevid.output.text import csv_table

    refuse_replacing_archive(path)
    with replacing(path) as temporary, temporary.open("wb") as file:
        csv_table.write(evidence.refresh_results(runs), file, Workers(allowed_jobs(None)))


def as_text(runs: Runs) -> str:
    return format_curve(mean_curve(evidence.ensure_estimates(runs)))
