"""`mevid evidence`, which stands in for odatse_plt_model_evidence.

It parses with argparse, as that tool does, so that every spelling of a flag works in both.
"""

import argparse

from mevid.cli import help_texts, painter, terminal
from mevid.cli.path_list import listed_paths
from mevid.output import figures
from mevid.support.files import check_outputs
from mevid.support.threads import Workers, allowed_jobs

SUMMARY = "All in one step, with the flags and output of odatse_plt_model_evidence."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mevid evidence", description=SUMMARY)
    add = parser.add_argument
    add("paths", nargs="*", metavar="FILE", help="fx.txt files, or run folders.")
    # The short forms are upstream's abbreviations, which mevid's further flags would make unclear.
    add("-n", "--ndata", "--n", required=True, metavar="N,...", help=help_texts.NDATA)
    add("-w", "--weight", metavar="W,...", help=help_texts.WEIGHT)
    add("-V", "--Volume", "--volume", dest="volume", type=float, help=help_texts.VOLUME)
    add("-f", "--result", default="model_evidence.txt", help="The text (default: %(default)s).")
    add(
        "-o",
        "--output",
        "--o",
        default="model_evidence.png",
        help="The plot (default: %(default)s).",
    )
    add("--auto-focus", "--a", action="store_true", help=help_texts.AUTO_FOCUS)
    add(
        "--focus-factor",
        "--f",
        "--fo",
        type=float,
        default=0.5,
        metavar="F",
        help=help_texts.FOCUS_FACTOR,
    )
    add("--objective", metavar="squares|root|nll", help=help_texts.OBJECTIVE)
    add("--exchangeable", metavar="A1,B1/A2,B2", help=help_texts.EXCHANGEABLE)
    add("--no-plot", action="store_true", help="Draw no plot.")
    add("--archive", help="Write a netCDF archive too.")
    add("--force", action="store_true", help="Let that archive replace any file but a source.")
    add("--from-list", metavar="FILE", help=help_texts.FROM_LIST)
    add("-j", "--jobs", type=int, help=help_texts.JOBS)
    return parser


def evidence(arguments: list[str]) -> None:
    parser = _parser()
    given, rest = parser.parse_known_args(arguments)
    if unknown := [word for word in rest if word.startswith("-")]:
        parser.error(f"unrecognized arguments: {unknown[0]!r}")
    if not (given.paths or given.from_list):
        parser.error("give at least one FILE, or --from-list")
    paths, jobs = [*given.paths, *rest, *listed_paths(given.from_list)], allowed_jobs(given.jobs)
    plot = "" if given.no_plot or not given.output else figures.with_extension(given.output)
    text_path = "" if given.result == "-" else given.result
    plot_options = figures.PlotOptions("evidence", given.auto_focus, given.focus_factor)
    plot_options.check()
    check_outputs(filter(None, [text_path, plot, given.archive]), filter(None, [given.from_list]))

    with painter.started(jobs if plot else 1, len(paths)) as paint:
        from mevid.evidence.options import Options
        from mevid.output.text import report
        from mevid.workflows.all_in_one import Outputs, run_all

        options = Options(
            given.ndata,
            given.weight or None,
            given.volume,
            objective=given.objective,
            exchangeable=given.exchangeable,
        )
        outputs = Outputs(text_path, plot, given.archive or "", given.force)
        with terminal.progress("Reading", len(paths)) as advance:
            text, summary = run_all(
                paths, options, plot_options, outputs, paint, Workers(jobs, advance)
            )
    terminal.say(text.rstrip("\n") if given.result == "-" else report.headline(summary))
    terminal.warn(summary["warnings"])
