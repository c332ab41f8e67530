"""`mevid evidence`, which stands in for odatse_plt_model_evidence."""

import os
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from mevid import figures
from mevid.cli import options, painter, terminal
from mevid.cli.ingest import all_paths
from mevid.errors import MevidError
from mevid.files import check_outputs, exclusively, write_all
from mevid.parallel import Work, allowed_jobs
from mevid.provenance import AnyPath

if TYPE_CHECKING:
    from mevid.evidence import Options
    from mevid.run import Runs

_UPSTREAM = (
    "--ndata",
    "--weight",
    "--Volume",
    "--result",
    "--output",
    "--auto-focus",
    "--focus-factor",
    "--help",
)
_PATHS_TO_LOOK_BESIDE = 100


class ArgparseCommand(TyperCommand):
    """Accepts what argparse would too: any unique start of a long option, and -n=100."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        spelt = [word for argument in args[:end] for word in _spelt_out(argument)]
        return super().parse_args(ctx, spelt + args[end:])


def _spelt_out(argument: str) -> list[str]:
    if not argument.startswith("-"):
        return [argument]
    name, equals, value = argument.partition("=")
    matches = [option for option in _UPSTREAM if option.startswith(name)]
    name = matches[0] if len(matches) == 1 else name
    return [name, value] if equals and len(name) == 2 else [name + equals + value]


def evidence(
    ndata: Annotated[str, options.NDATA],
    paths: Annotated[
        list[str] | None, Argument(metavar="FILE...", help="fx.txt files, or run folders.")
    ] = None,
    weight: options.Weight = None,
    volume: options.Volume = None,
    result: Annotated[
        str, Option("-f", "--result", metavar="FILE", help="The text to write.")
    ] = "model_evidence.txt",
    output: Annotated[
        str, Option("-o", "--output", metavar="FILE", help="The plot to write.")
    ] = "model_evidence.png",
    auto_focus: options.AutoFocus = False,
    focus_factor: options.FocusFactor = 0.5,
    no_plot: Annotated[bool, Option("--no-plot", help="Draw no plot.")] = False,
    archive: Annotated[
        str | None, Option("--archive", metavar="ARCHIVE", help="Write an archive too.")
    ] = None,
    from_list: options.FromList = None,
    jobs: options.Jobs = None,
) -> None:
    """All in one step, with the flags and output of odatse_plt_model_evidence."""
    paths, jobs = all_paths(paths, from_list), allowed_jobs(jobs)
    plot = "" if no_plot or not output else figures.with_extension(output)
    outputs = [path for path in (result, plot, archive) if path and path != "-"]
    figures.check_focus_factor(focus_factor)
    check_outputs(outputs, filter(None, [from_list]))
    with painter.started(jobs if plot else 1) as render:
        from mevid import collection, text
        from mevid.evidence import Options, compute
        from mevid.evidence.options import least_squares_variables
        from mevid.evidence.summary import headline
        from mevid.readers.chain import ColumnNames
        from mevid.text import report

        given = Options(ndata, weight or None, volume)
        least_squares_variables(given)
        with terminal.progress("Reading", len(paths)) as advance:
            parts = collection.gather(paths, ColumnNames(), jobs, on_progress=advance)
        if parts[0].kind != "least_squares":
            raise MevidError(
                f"{paths[0]}: is not ODAT-SE's output. Use `mevid ingest` and `mevid compute`."
            )
        # As upstream does, the documented mean counts a file as often as it is given.
        runs, pooled = compute(collection.merge(parts, keep_repeats=True).runs, given, Work())
        check_outputs(outputs, runs.source_paths())
        documented = text.as_text(runs)
        contents: dict[AnyPath, bytes] = {result: documented.encode()} if result in outputs else {}
        if plot:
            contents[plot] = render(
                figures.drawing(runs, "evidence", auto_focus, focus_factor, None), plot
            )
    write_all(contents, partial(_write_archive, parts, given, archive) if archive else None)
    summary = headline(runs, pooled)
    terminal.say(documented.rstrip("\n") if result == "-" else report.headline(summary))
    terminal.warn([*summary["warnings"], *_unused_logs(paths)])


def _write_archive(parts: list["Runs"], given: "Options", path: str) -> None:
    from mevid import archive, collection, evidence

    runs, _ = evidence.compute(collection.merge(parts).runs, given, Work())
    with exclusively(path):
        archive.refuse_losing_runs(path, runs)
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
