"""The commands that work on one archive."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Option

from mevid.cli import help_texts, options, painter, terminal
from mevid.model.kinds import PLOTS
from mevid.output import figures
from mevid.support.files import check_outputs
from mevid.support.threads import Workers

PlotKind = StrEnum("PlotKind", PLOTS)  # type: ignore[misc]
_DEFAULT_PLOT = PlotKind("evidence")


def compute(
    path: options.Archive,
    ndata: options.Ndata = None,
    weight: options.Weight = None,
    volume: Annotated[
        float | None, Option("-V", "--Volume", "--volume", help=help_texts.VOLUME)
    ] = None,
    burn_in: options.BurnIn = None,
    parameters: Annotated[
        str | None, Option(metavar="A,B*,log:C", help=help_texts.PARAMETERS)
    ] = None,
    objective: Annotated[
        str | None,
        Option(
            metavar="squares|root|nll",
            help=help_texts.OBJECTIVE,
            show_default="from the settings, else squares",
        ),
    ] = None,
    exchangeable: options.Exchangeable = None,
    normalised: options.Normalised = None,
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="ARCHIVE", help="Write here instead of in place."),
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Let -o replace a file that holds something else.")
    ] = False,
    jobs: options.Jobs = None,
) -> None:
    """Add the evidence, its errors and the pooled result to an archive."""
    from mevid.evidence.options import Options
    from mevid.evidence.summary import headline
    from mevid.output.text import report
    from mevid.workflows.compute import compute_archive

    given = Options(
        ndata, weight or None, volume, burn_in, parameters, normalised, objective, exchangeable
    )
    with terminal.progress("Computing"):
        runs, result = compute_archive(path, given, Workers.up_to(jobs), output or path, force)
    summary = headline(runs, result)
    terminal.say(report.headline(summary))
    terminal.warn(summary["warnings"])


def show(
    path: options.Archive,
    as_json: options.Json = False,
    methods: Annotated[
        bool, Option("--methods", help="Print a paragraph on the methods, for a paper.")
    ] = False,
) -> None:
    """Print the result, its error, what to distrust, and where it came from."""
    from mevid.evidence.summary import summarize
    from mevid.output.text import report
    from mevid.workflows.archives import load

    if methods and as_json:
        raise typer.BadParameter("give either --json or --methods.")
    if methods:
        from mevid.workflows.methods import describe_methods

        terminal.say(describe_methods(load(path), Workers.up_to(None)))
        return
    summary = summarize(load(path), Workers.up_to(None))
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
            help="- for standard output; .csv for every variable; .md or .tex for the results.",
        ),
    ] = "model_evidence.txt",
) -> None:
    """Write the documented text format, or a table."""
    from mevid.workflows import archives, export

    if output != "-":
        check_outputs([output], [path])
    with terminal.progress("Writing"):
        export.export(archives.load(path), output, Workers.up_to(None))


def plot(
    path: options.Archive,
    output: Annotated[
        str, Option("-o", "--output", metavar="FILE", help="Its extension gives the format.")
    ] = "model_evidence.png",
    kind: Annotated[PlotKind, Option(help="What to draw.")] = _DEFAULT_PLOT,
    auto_focus: Annotated[bool, Option("--auto-focus", help=help_texts.AUTO_FOCUS)] = False,
    focus_factor: Annotated[float, Option(help=help_texts.FOCUS_FACTOR)] = 0.5,
    refined: Annotated[
        bool | None, Option(help="Draw the refined curve too.", show_default="where logs gave one")
    ] = None,
) -> None:
    """Plot the evidence, its diagnostics, the chains' traces, or the fitted parameters."""
    given, workers = (
        figures.PlotOptions(kind, auto_focus, focus_factor, refined),
        Workers.up_to(None),
    )
    with painter.started(workers.jobs) as paint:
        from mevid.workflows.archives import load
        from mevid.workflows.plot import prepare_drawing, save_figure

        runs = load(path)
        drawing = prepare_drawing(runs, given, workers)
        save_figure(output, lambda name: paint(drawing, name)(), [path, *runs.source_paths()])


def verify(
    path: options.Archive,
    sources: Annotated[bool, Option("--sources", help="Rehash the source files too.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Check an archive's schema and digest, and recompute what was derived."""
    from mevid.workflows import verify as verification

    with terminal.progress("Verifying"):
        passed, faults = verification.verify(path, sources, Workers.up_to(jobs))
    for check in passed:
        terminal.say(f"ok: {check}")
    if faults:
        terminal.say_error("\n  ".join([f"{path} failed verification:", *faults]))
        raise typer.Exit(1)
