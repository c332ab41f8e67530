"""The list of commands."""

from typing import Annotated

import typer

from mevid.cli import archives, compare, evidence, ingest, integrate
from mevid.model.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mevid {__version__}")
        raise typer.Exit


@app.callback()
def _mevid(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Bayesian model evidence from Monte Carlo output."""


app.command()(ingest.ingest)
app.command()(archives.compute)
app.command()(integrate.integrate)
app.command()(archives.show)
app.command()(archives.export)
app.command()(archives.plot)
app.command()(compare.compare)
app.command()(archives.verify)


@app.command(
    "evidence",
    help=evidence.SUMMARY,
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def _evidence(context: typer.Context) -> None:
    evidence.evidence(context.args)
