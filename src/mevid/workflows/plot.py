"""Choosing the figure for a model's runs, and saving a figure."""

from collections.abc import Callable, Iterable

from mevid.evidence.computing import current_runs
from mevid.model.runs import Runs
from mevid.output import figures
from mevid.output.figures import Drawing, PlotOptions
from mevid.support.files import check_outputs, write_all
from mevid.support.paths import AnyPath
from mevid.support.threads import Workers
from mevid.workflows.protection import refuse_replacing_data


def prepare_drawing(runs: Runs, options: PlotOptions, workers: Workers) -> Drawing:
    options.check()
    return figures.drawing_of(current_runs(runs, workers), options)


def save_figure(path: AnyPath, encode: Callable[[str], bytes], sources: Iterable[AnyPath]) -> None:
    """`encode` gives the figure in the format of a file name."""
    name = figures.with_extension(path)
    check_outputs([name], sources)
    refuse_replacing_data(name)
    write_all({name: encode(name)})
