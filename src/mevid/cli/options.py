"""Arguments and options that several commands share."""

from functools import partial

import click

from mevid.cli import help_texts
from mevid.cli.completion import file_names

# Unlike click.Path, these leave it to the work to look at the files, which may be thousands.
path_argument = partial(click.argument, shell_complete=file_names)
path_option = partial(click.option, metavar="FILE", shell_complete=file_names)
flag = partial(click.option, is_flag=True)

archive = path_argument("archive")
ndata = click.option("-n", "--ndata", metavar="N,...", help=help_texts.NDATA)
weight = click.option("-w", "--weight", metavar="W,...", help=help_texts.WEIGHT)
burn_in = click.option(
    "--burn-in", metavar="ROWS|N%", help="Rows to discard from each chain or power (default: auto)."
)
likelihood_column = click.option(
    "--likelihood-column", metavar="NAME", help="A chain's log likelihood."
)
prior_column = click.option("--prior-column", metavar="NAME", help="A chain's log prior.")
posterior_column = click.option(
    "--posterior-column", metavar="NAME", help="A chain's log posterior."
)
normalised = click.option(
    "--normalised/--no-normalised",
    default=None,
    help="Vouch that a chain's log posterior keeps all its constants; with -V, all but a flat "
    "prior's.",
)
as_json = flag("--json", "as_json", help="Print one JSON object.")
jobs = click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help=help_texts.JOBS)
exchangeable = click.option("--exchangeable", metavar="A1,B1/A2,B2", help=help_texts.EXCHANGEABLE)
