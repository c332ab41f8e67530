"""Results as text: the documented format, a tidy CSV table, and reports for the terminal."""

import os

from mevid import evidence
from mevid.evidence.curves import documented_curve
from mevid.files import check_outputs, refuse_replacing_archive, replacing, write_all
from mevid.parallel import Work, allowed_jobs
from mevid.provenance import AnyPath
from mevid.run import Runs
from mevid.text.documented import documented_text


def export(runs: Runs, path: AnyPath) -> None:
    """A name that ends in .csv gives the tidy table, and any other the documented format."""
    check_outputs([path], runs.source_paths())
    if not os.fspath(path).lower().endswith(".csv"):
        write_all({path: as_text(runs).encode()})
        return
    from mevid.text import tidy

    refuse_replacing_archive(path)
    with replacing(path) as temporary, temporary.open("wb") as file:
        tidy.write(evidence.refreshed(runs), file, Work(allowed_jobs(None)))


def as_text(runs: Runs) -> str:
    return documented_text(documented_curve(evidence.computed(runs)))
