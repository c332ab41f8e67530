"""`mevid compare`"""

import os
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import Any

import click

from mevid.cli import help_texts, options, painter, terminal
from mevid.support.errors import MevidError
from mevid.support.extensions import extension_of
from mevid.support.text import listing
from mevid.support.threads import Workers

_EVERY_MODEL = ""


@click.command()
@options.path_argument("models", metavar="MODEL...", nargs=-1, required=True)
@options.ndata
@options.weight
@click.option(
    "--prior", metavar="ODDS,...", help="Prior odds, in the models' order (default: equal)."
)
@click.option(
    "--beta",
    type=float,
    metavar="BETA",
    help="Compare ODAT-SE models at this beta (default: each at its peak).",
)
@options.burn_in
@click.option(
    "--parameters", metavar="[MODEL=]A,B*,log:C", multiple=True, help=help_texts.PARAMETERS
)
@options.normalised
@click.option("-V", "--volume", metavar="[MODEL=]V", multiple=True, help=help_texts.VOLUME)
@click.option("--objective", metavar="[MODEL=]FORM", multiple=True, help=help_texts.OBJECTIVE)
@click.option(
    "--exchangeable", metavar="[MODEL=]A1/A2", multiple=True, help=help_texts.EXCHANGEABLE
)
@options.likelihood_column
@options.prior_column
@options.posterior_column
@options.as_json
@options.path_option("-o", "--output", help="Save a table (.csv, .md, .tex) or a plot too.")
@click.option(
    "--kind",
    type=click.Choice(["ranking", "curves"]),
    default="ranking",
    show_default=True,
    help="What that plot shows.",
)
@options.jobs
def compare(
    models: Sequence[str],
    ndata: str | None,
    weight: str | None,
    prior: str | None,
    beta: float | None,
    burn_in: str | None,
    parameters: Sequence[str],
    normalised: bool | None,
    volume: Sequence[str],
    objective: Sequence[str],
    exchangeable: Sequence[str],
    likelihood_column: str | None,
    prior_column: str | None,
    posterior_column: str | None,
    as_json: bool,
    output: str | None,
    kind: str,
    jobs: int | None,
) -> None:
    """Rank models by Bayes factor and posterior probability.

    Each MODEL is an archive, a source, or NAME=source1,source2. An option with MODEL= before its
    value is for that model alone, and can be repeated.
    """
    from mevid.evidence import comparison
    from mevid.evidence.options import Options, positive_numbers
    from mevid.output.text.comparison_report import comparison_report
    from mevid.output.text.paper_table import WRITERS
    from mevid.readers.options import ReadOptions
    from mevid.workflows.compare import load_model, save_comparison

    has_plot = bool(output and extension_of(output) not in WRITERS)
    if kind != "ranking" and not has_plot:
        raise MevidError(f"--kind {kind} is a plot. Name its file too, as in -o {kind}.pdf.")
    files, workers = _named(models), Workers.up_to(jobs)
    read_options = ReadOptions(likelihood_column, prior_column, posterior_column).check()
    by_model: dict[str, Mapping[str, Any]] = {
        "parameters": _by_model(parameters, files, "--parameters"),
        "objective": _by_model(objective, files, "--objective"),
        "exchangeable": _by_model(exchangeable, files, "--exchangeable"),
        "volume": {
            model: positive_numbers(text, "volume")[0]
            for model, text in _by_model(volume, files, "-V").items()
        },
    }
    own = {
        model: Options(**{option: values.get(model) for option, values in by_model.items()})
        for model in (_EVERY_MODEL, *files)
    }
    shared = own.pop(_EVERY_MODEL)._replace(
        ndata=ndata, weight=weight, burn_in=burn_in, normalised=normalised
    )
    with painter.started(workers.jobs if has_plot else 1) as paint:
        with terminal.progress("Comparing"):
            runs = {name: load_model(paths, read_options, workers) for name, paths in files.items()}
            each = comparison.options_for_each(runs, shared, own)
            results = comparison.results_of(runs, beta, each, workers)
            compared = comparison.compare(results, prior)
        if output:
            sources = chain(*files.values(), *(model.source_paths() for model in runs.values()))
            save_comparison(compared, results, output, kind, sources, paint)
    if as_json:
        terminal.say_json(compared)
    else:
        terminal.say(comparison_report(compared))
        terminal.warn(
            f"{model['name']}: {line}" for model in compared["models"] for line in model["warnings"]
        )


def _by_model(values: Sequence[str], models: Collection[str], flag: str) -> dict[str, str]:
    """Each value under the name of its model, which is empty for a value without one."""
    found: dict[str, str] = {}
    for value in values:
        model, _, text = value.rpartition("=")
        if model and model not in models:
            raise MevidError(f"{flag}: no model is named {model}. There are {listing(models)}.")
        if found.setdefault(model, text) != text:
            raise MevidError(f"{flag} is given twice for {model or 'all models'}. Give it once.")
    return found


def _named(models: Sequence[str]) -> dict[str, list[str]]:
    from mevid.readers.collection.labels import labels

    parts = [
        ("", "", model) if os.path.exists(model) or "=" not in model else model.partition("=")
        for model in models
    ]
    given = [name for name, _, _ in parts if name]
    if len(set(given)) < len(given):
        raise MevidError("two models have the same name. Give each its own.")
    files = [[rest] if os.path.exists(rest) else rest.split(",") for _, _, rest in parts]
    unnamed = [
        os.path.abspath(paths[0])
        for (name, _, _), paths in zip(parts, files, strict=True)
        if not name
    ]
    made = iter(labels(unnamed, given) if unnamed else [])
    return {name or next(made): paths for (name, _, _), paths in zip(parts, files, strict=True)}
