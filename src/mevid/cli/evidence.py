"""`mevid evidence`, which stands in for odatse_plt_model_evidence.

It parses with argparse, as that tool does, so that every spelling of a flag works in both. This
also spares it the import of typer, which can take longer than all its work.
"""

import argparse
import os
from functools import partial
from typing import TYPE_CHECKING

from mevid.cli import help_texts, painter, terminal
from mevid.cli.path_list import listed_paths
from mevid.output import figures
from mevid.support.errors import MevidError
from mevid.support.files import check_outputs, exclusively, write_all
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers, allowed_jobs

if TYPE_CHECKING:
    from mevid.evidence import Options
    from mevid.model.runs import Runs

SUMMARY = "All in one step, with the flags and output of odatse_plt_model_evidence."
_PATHS_TO_LOOK_BESIDE = 100


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mevid evidence", description=SUMMARY)
    add = parser.add_argument
    add("paths", nargs="*", metavar="FILE", help="fx.txt files, or run folders.")
    # The short forms are upstream's abbreviations, which mevid's further flags would make unclear.
    add("-n", "--ndata", "--n", required=True, metavar="N,...", help=help_texts.NDATA)
    add("-w", "--weight", metavar="W,...", help=help_texts.WEIGHT)
    add("-V", "--Volume", "--volume", dest="volume", type=float, help=help_texts.VOLUME)
    add("-f", "--result", default="model_evidence.txt", help="The text (default: %(default)s).")
    add("-o", "--output", default="model_evidence.png", help="The plot (default: %(default)s).")
    add("--auto-focus", "--a", action="store_true", help=help_texts.AUTO_FOCUS)
    add("--focus-factor", "--f", type=float, default=0.5, metavar="F", help=help_texts.FOCUS_FACTOR)
    add("--no-plot", action="store_true", help="Draw no plot.")
    add("--archive", help="Write a netCDF archive too.")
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
    outputs = [path for path in (given.result, plot, given.archive) if path and path != "-"]
    figures.check_focus_factor(given.focus_factor)
    check_outputs(outputs, filter(None, [given.from_list]))

    with painter.started(jobs if plot else 1) as paint:
        from mevid.evidence import Options, estimate_each_run, pool
        from mevid.evidence.options import least_squares_variables
        from mevid.evidence.summary import headline
        from mevid.output import text
        from mevid.output.text import report
        from mevid.readers import collection
        from mevid.readers.options import ReadOptions

        options = Options(given.ndata, given.weight or None, given.volume)
        least_squares_variables(options)
        with terminal.progress("Reading", len(paths)) as advance:
            read_options = ReadOptions(digests=bool(given.archive))
            parts = collection.gather(paths, read_options, jobs, on_progress=advance)
        if parts[0].kind != "least_squares":
            raise MevidError(f"{paths[0]}: is not ODAT-SE's output. Use `mevid ingest` for it.")
        # As upstream's does, the documented mean counts a file as often as it is given.
        runs = collection.merge(parts, keep_repeats=True).runs
        parts = parts if given.archive else []
        runs = estimate_each_run(runs, options, Workers(jobs))
        documented = text.as_text(runs)
        if plot:
            drawing = figures.drawing(runs, "evidence", given.auto_focus, given.focus_factor, None)
            painted = paint(drawing, plot)
        check_outputs(outputs, runs.source_paths())
        summary = headline(runs, pool(runs))
        contents: dict[AnyPath, bytes] = {}
        if given.result in outputs:
            contents[given.result] = documented.encode()
        if plot:
            contents[plot] = painted()
    archiving = partial(_write_archive, parts, options, given.archive, Workers(jobs))
    write_all(contents, archiving if given.archive else None)
    terminal.say(documented.rstrip("\n") if given.result == "-" else report.headline(summary))
    terminal.warn([*summary["warnings"], *_unused_logs(paths)])


def _write_archive(parts: list["Runs"], options: "Options", path: str, workers: Workers) -> None:
    from mevid import evidence
    from mevid.readers import collection
    from mevid.storage import archive

    runs, _ = evidence.compute(collection.merge(parts).runs, options, workers)
    with exclusively(path):
        archive.refuse_losing(path, runs)
        archive.write(runs, path)


def _unused_logs(paths: list[str]) -> list[str]:
    for path in paths[:_PATHS_TO_LOOK_BESIDE]:
        folder, name = os.path.split(path)
        logs = (os.path.join(folder, "0", log) for log in ("trial.txt", "combined.txt"))
        if name == "fx.txt" and any(map(os.path.exists, logs)):
            return [
                f"There are logs beside {path}. Give the folder {folder or '.'} instead, and the "
                "refined value will usually be ten times as accurate."
            ]
    return []
