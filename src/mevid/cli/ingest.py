"""`mevid ingest`"""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

import click

from mevid.cli import help_texts, options, terminal
from mevid.cli.path_list import listed_paths
from mevid.support.errors import MevidError
from mevid.support.files import check_outputs
from mevid.support.text import listing
from mevid.support.threads import Workers


@click.command()
@options.path_argument("given", metavar="[PATH]...", nargs=-1)
@options.path_option(
    "-o", "--output", default="runs.nc", show_default=True, help="The archive to write."
)
@click.option("--attr", metavar="KEY=VALUE", multiple=True, help="Metadata; repeatable.")
@click.option(
    "--run-attr",
    metavar="KEY=VALUE",
    multiple=True,
    help="Metadata of just these runs; repeatable.",
)
@options.flag("--append", help="Add the runs to the archive.")
@options.flag("--force", help="Replace the archive.")
@options.path_option("--from-list", help=help_texts.FROM_LIST)
@options.likelihood_column
@options.prior_column
@options.posterior_column
@options.exchangeable
@options.jobs
@click.option(
    "--scheduler", metavar="ADDRESS", help="Have the workers of this dask scheduler read the runs."
)
def ingest(
    given: Sequence[str],
    output: str,
    attr: Sequence[str],
    run_attr: Sequence[str],
    append: bool,
    force: bool,
    from_list: str | None,
    likelihood_column: str | None,
    prior_column: str | None,
    posterior_column: str | None,
    exchangeable: str | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Read the runs of one model into a netCDF archive.

    Give fx.txt files, ODAT-SE run folders or a folder of those; or the files of an SMC, MCMC,
    stepping-stone or nested sampler.
    """
    from mevid.evidence.options import Options
    from mevid.readers.collection.metadata import Metadata
    from mevid.readers.options import ReadOptions
    from mevid.workflows.ingest import ingest_to_archive

    if append and force:
        raise click.UsageError("give either --append or --force.")
    if not (given or from_list):
        raise click.UsageError("give at least one file or folder, or --from-list.")
    paths = [*given, *listed_paths(from_list)]
    metadata = Metadata.check(_pairs(attr), _pairs(run_attr))
    declared = Options(exchangeable=exchangeable)
    read_options = ReadOptions(likelihood_column, prior_column, posterior_column).check()
    check_outputs([output], filter(None, [from_list]))
    with _executor(scheduler) as executor, terminal.progress("Reading", len(paths)) as advance:
        workers = Workers.up_to(jobs, advance)
        runs = ingest_to_archive(
            paths,
            read_options,
            metadata,
            declared,
            workers,
            executor,
            output,
            append=append,
            force=force,
        )
    hint = " -n NDATA" * ("ndata" in runs.kind.needed_options and "ndata" not in runs)
    count = f"{len(runs)} run{'s' * (len(runs) != 1)}"
    terminal.say(
        f"{output}: {count} ({listing(runs['run'], 4)}). Next: mevid compute {output}{hint}"
    )


def _pairs(given: Sequence[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in given:
        key, equals, value = pair.partition("=")
        if not equals or pairs.setdefault(key, value) != value:
            raise click.UsageError(f"metadata must be KEY=VALUE, with each key once, not {pair!r}.")
    return pairs


@contextmanager
def _executor(scheduler: str | None) -> Iterator[Executor | None]:
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise MevidError(
            "--scheduler needs dask.distributed. Install mevid with its extra `cluster`."
        ) from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MevidError(f"{scheduler}: cannot reach a dask scheduler there: {error}") from error
    try:
        with client:
            yield client.get_executor(pure=False)
    except (KilledWorker, CancelledError) as error:
        raise MevidError(
            f"{scheduler}: the cluster could not finish, so nothing was written: {error}"
        ) from error
