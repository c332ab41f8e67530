"""The commands that work on one archive."""

import os
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from mevid.cli import help_texts, options, painter, terminal, trial_read
from mevid.output import figures
from mevid.support.files import check_outputs, exclusively, write_all
from mevid.support.threads import Workers, allowed_jobs

if TYPE_CHECKING:
    from mevid.model.runs import Runs


class PlotKind(StrEnum):
    EVIDENCE = "evidence"
    DIAGNOSTICS = "diagnostics"
    TRACE = "trace"


def read_archive(path: str, to_rewrite: bool = False) -> "Runs":
    from mevid.storage import archive

    found = archive.read(path)
    if to_rewrite:
        archive.refuse_losing_groups(path, found)
    if not found.is_intact:
        terminal.warn([f"{path}: {archive.CHANGED}."])
    return found.runs


def compute(
    path: options.Archive,
    ndata: Annotated[
        str | None, Option("-n", "--ndata", metavar="N,...", help=help_texts.NDATA)
    ] = None,
    weight: Annotated[
        str | None, Option("-w", "--weight", metavar="W,...", help=help_texts.WEIGHT)
    ] = None,
    volume: Annotated[
        float | None, Option("-V", "--Volume", "--volume", help=help_texts.VOLUME)
    ] = None,
    burn_in: options.BurnIn = None,
    parameters: Annotated[
        str | None,
        Option(
            metavar="A,B,log:C",
            help="Every sampled column of a chain; log:C if the logged prior is over log C.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="ARCHIVE", help="Write here instead of in place."),
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Add the evidence, its errors and the pooled result to an archive."""
    from mevid import evidence
    from mevid.evidence.summary import headline
    from mevid.output.text import report
    from mevid.storage import archive

    output = output or path
    in_place = os.path.realpath(output) == os.path.realpath(path)
    given = evidence.Options(ndata, weight or None, volume, burn_in, parameters)
    with exclusively(output), terminal.progress("Computing"):
        runs, result = evidence.compute(
            read_archive(path, in_place), given, Workers(allowed_jobs(jobs))
        )
        if not in_place:
            check_outputs([output], runs.source_paths())
            archive.refuse_losing(output, runs)
        archive.write(runs, output)
    summary = headline(runs, result)
    terminal.say(report.headline(summary))
    terminal.warn(summary["warnings"])


def show(path: options.Archive, as_json: options.Json = False) -> None:
    """Print the result, its error, what to distrust, and where it came from."""
    from mevid.evidence.summary import summarize
    from mevid.output.text import report

    summary = summarize(read_archive(path))
    if as_json:
        terminal.say_json(summary)
    else:
        terminal.say(report.summary_report(summary))


def export(
    path: options.Archive,
    output: Annotated[
        str,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help="- for standard output; a .csv name for every variable.",
        ),
    ] = "model_evidence.txt",
) -> None:
    """Write the documented text format, or a tidy CSV table."""
    from mevid.output import text

    if output == "-":
        sys.stdout.write(text.as_text(read_archive(path)))
        return
    check_outputs([output], [path])
    with terminal.progress("Writing"):
        text.export(read_archive(path), output)


def plot(
    path: options.Archive,
    output: Annotated[
        str, Option("-o", "--output", metavar="FILE", help="Its extension gives the format.")
    ] = "model_evidence.png",
    kind: Annotated[PlotKind, Option(help="What to draw.")] = PlotKind.EVIDENCE,
    auto_focus: Annotated[bool, Option("--auto-focus", help=help_texts.AUTO_FOCUS)] = False,
    focus_factor: Annotated[float, Option(help=help_texts.FOCUS_FACTOR)] = 0.5,
    refined: Annotated[
        bool | None, Option(help="Draw the refined curve too.", show_default="where logs gave one")
    ] = None,
) -> None:
    """Plot the evidence against beta, its diagnostics, or the chains' traces."""
    output = figures.with_extension(output)
    check_outputs([output], [path])
    with painter.started(allowed_jobs(None)) as paint:
        runs = read_archive(path)
        check_outputs([output], runs.source_paths())
        painted = paint(figures.drawing(runs, kind, auto_focus, focus_factor, refined), output)
        write_all({output: painted()})


def verify(
    path: options.Archive,
    sources: Annotated[bool, Option("--sources", help="Rehash the source files too.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Check an archive's schema and digest, and recompute what was derived."""
    from mevid.workflows import verification

    trial_read.refuse_if_fatal(path)
    with terminal.progress("Verifying"):
        passed, faults = verification.verify(path, sources, Workers(allowed_jobs(jobs)))
    for check in passed:
        terminal.say(f"ok: {check}")
    if faults:
        terminal.say_error("\n  ".join([f"{path} failed verification:", *faults]))
        raise typer.Exit(1)
