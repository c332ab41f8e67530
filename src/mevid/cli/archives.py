"""The commands that work on one archive."""

from typing import Any

import click

from mevid.cli import help_texts, options, painter, terminal
from mevid.model.kinds import PLOTS
from mevid.output import figures
from mevid.support.files import check_outputs
from mevid.support.threads import Workers


@click.command()
@options.archive
@options.ndata
@options.weight
@click.option("-V", "--volume", "--Volume", type=float, metavar="V", help=help_texts.VOLUME)
@options.burn_in
@click.option("--parameters", metavar="A,B*,log:C", help=help_texts.PARAMETERS)
@click.option(
    "--objective",
    metavar="squares|root|nll",
    help=f"{help_texts.OBJECTIVE} The default is from the settings, or else squares.",
)
@options.exchangeable
@options.normalised
@options.path_option("-o", "--output", help="Write here instead of in place.")
@options.flag("--force", help="Let -o replace a file that holds something else.")
@options.jobs
def compute(archive: str, output: str | None, force: bool, jobs: int | None, **given: Any) -> None:
    """Add the evidence, its errors and the pooled result to an archive."""
    from mevid.evidence.options import Options
    from mevid.evidence.summary import headline
    from mevid.output.text import report
    from mevid.workflows.compute import compute_archive

    chosen = Options(**given)._replace(weight=given["weight"] or None)
    with terminal.progress("Computing"):
        runs, result = compute_archive(
            archive, chosen, Workers.up_to(jobs), output or archive, force
        )
    summary = headline(runs, result)
    terminal.say(report.headline(summary))
    terminal.warn(summary["warnings"])


@click.command()
@options.archive
@options.as_json
@options.flag("--methods", help="Print a paragraph on the methods, for a paper.")
def show(archive: str, as_json: bool, methods: bool) -> None:
    """Print the result, its error, what to distrust, and where it came from."""
    from mevid.evidence.summary import summarize
    from mevid.output.text import report
    from mevid.workflows.archives import load

    if methods and as_json:
        raise click.UsageError("give either --json or --methods.")
    if methods:
        from mevid.workflows.methods import describe_methods

        terminal.say(describe_methods(load(archive), Workers.up_to(None)))
        return
    summary = summarize(load(archive), Workers.up_to(None))
    if as_json:
        terminal.say_json(summary)
    else:
        terminal.say(report.summary_report(summary))


@click.command()
@options.archive
@options.path_option(
    "-o",
    "--output",
    default="model_evidence.txt",
    show_default=True,
    help="- for standard output; .csv for every variable; .md or .tex for the results.",
)
def export(archive: str, output: str) -> None:
    """Write the documented text format, or a table."""
    from mevid.workflows import archives, export

    if output != "-":
        check_outputs([output], [archive])
    with terminal.progress("Writing"):
        export.export(archives.load(archive), output, Workers.up_to(None))


@click.command()
@options.archive
@options.path_option(
    "-o",
    "--output",
    default="model_evidence.png",
    show_default=True,
    help="Its extension gives the format.",
)
@click.option(
    "--kind", type=click.Choice(PLOTS), default="evidence", show_default=True, help="What to draw."
)
@options.flag("--auto-focus", help=help_texts.AUTO_FOCUS)
@click.option(
    "--focus-factor", default=0.5, show_default=True, metavar="F", help=help_texts.FOCUS_FACTOR
)
@click.option(
    "--refined/--no-refined",
    default=None,
    help="Draw the refined curve too (default: where logs gave one).",
)
def plot(archive: str, output: str, **given: Any) -> None:
    """Plot the evidence, its diagnostics, the chains' traces, or the fitted parameters."""
    chosen, workers = figures.PlotOptions(**given), Workers.up_to(None)
    with painter.started(workers.jobs) as paint:
        from mevid.workflows.archives import load
        from mevid.workflows.plot import prepare_drawing, save_figure

        runs = load(archive)
        drawing = prepare_drawing(runs, chosen, workers)
        save_figure(output, lambda name: paint(drawing, name)(), [archive, *runs.source_paths()])


@click.command()
@options.archive
@options.flag("--sources", help="Rehash the source files too.")
@options.jobs
def verify(archive: str, sources: bool, jobs: int | None) -> None:
    """Check an archive's schema and digest, and recompute what was derived."""
    from mevid.workflows import verify as verification

    with terminal.progress("Verifying"):
        passed, faults = verification.verify(archive, sources, Workers.up_to(jobs))
    for check in passed:
        terminal.say(f"ok: {check}")
    if faults:
        terminal.say_error("\n  ".join([f"{archive} failed verification:", *faults]))
        raise SystemExit(1)
