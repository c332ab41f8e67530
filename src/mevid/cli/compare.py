"""`mevid compare`"""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mevid.cli import options, terminal
from mevid.cli.archives import read_archive
from mevid.output import figures
from mevid.support.errors import MevidError
from mevid.support.files import check_outputs, write_all
from mevid.support.threads import Workers, allowed_jobs

if TYPE_CHECKING:
    from mevid.model.runs import Runs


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
    from mevid import evidence
    from mevid.evidence import comparison
    from mevid.output.figures import ranking
    from mevid.output.text import report

    files = _named(models)
    with terminal.progress("Comparing"):
        runs = {
            name: _model(paths, likelihood_column, prior_column, jobs)
            for name, paths in files.items()
        }
        if burn_in is not None:
            if not (chains := [name for name, model in runs.items() if model.kind == "posterior"]):
                raise MevidError("--burn-in applies only to chains, and no model is one.")
            given, workers = evidence.Options(burn_in=burn_in), Workers(allowed_jobs(jobs))
            runs |= {name: evidence.compute(runs[name], given, workers)[0] for name in chains}
        compared = comparison.compare(runs, prior, beta)
    if output:
        output = figures.with_extension(output)
        sources = [*files.values(), *(model.source_paths() for model in runs.values())]
        check_outputs([output], [path for paths in sources for path in paths])
        write_all({output: figures.render(ranking.drawing(compared), output)})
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


def _model(paths: list[str], likelihood: str | None, prior: str | None, jobs: int | None) -> "Runs":
    from mevid.storage import archive

    if len(paths) == 1 and archive.is_archive(paths[0]):
        return read_archive(paths[0])
    from mevid.readers import collection
    from mevid.readers.options import ReadOptions

    runs, warnings = collection.merge(
        collection.gather(paths, ReadOptions(likelihood, prior), jobs)
    )
    if runs.kind == "least_squares":
        raise MevidError(
            f"{paths[0]}: ODAT-SE runs need -n. Use `mevid ingest` and `mevid compute`, "
            "and compare the archives."
        )
    terminal.warn(warnings)
    return runs
