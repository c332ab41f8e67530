"""`mevid compare`"""

import os
from functools import partial
from itertools import chain
from typing import Annotated

from typer import Argument, Option

from mevid.cli import options, terminal
from mevid.output import figures
from mevid.support.errors import MevidError
from mevid.support.threads import Workers


def compare(
    models: Annotated[
        list[str],
        Argument(metavar="MODEL...", help="Each an archive, a chain file, or NAME=chain1,chain2."),
    ],
    prior: Annotated[
        str | None,
        Option(metavar="ODDS,...", help="Prior odds, in the models' order.", show_default="equal"),
    ] = None,
    beta: Annotated[
        float | None,
        Option(help="Compare ODAT-SE models at this beta.", show_default="each at its peak"),
    ] = None,
    burn_in: options.BurnIn = None,
    likelihood_column: options.LikelihoodColumn = None,
    prior_column: options.PriorColumn = None,
    as_json: options.Json = False,
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE", help="Save a plot too.")
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Rank models by Bayes factor and posterior probability."""
    from mevid.evidence import comparison
    from mevid.evidence.options import Options
    from mevid.output.figures import ranking
    from mevid.output.text import report
    from mevid.readers.options import ReadOptions
    from mevid.workflows.compare import load_models
    from mevid.workflows.plot import save_figure

    files, workers = _named(models), Workers.up_to(jobs)
    with terminal.progress("Comparing"):
        runs = load_models(files, ReadOptions(likelihood_column, prior_column), workers)
        compared = comparison.compare(runs, prior, beta, Options(burn_in=burn_in), workers)
    if output:
        sources = chain(*files.values(), *(model.source_paths() for model in runs.values()))
        save_figure(output, partial(figures.render, ranking.drawing(compared)), sources)
    if as_json:
        terminal.say_json(compared)
    else:
        terminal.say(report.comparison_report(compared))
        terminal.warn(
            f"{model['name']}: {line}" for model in compared["models"] for line in model["warnings"]
        )


def _named(models: list[str]) -> dict[str, list[str]]:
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
