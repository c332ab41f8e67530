"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from mevid.cli import help_texts

Archive = Annotated[str, Argument(metavar="ARCHIVE", help="An archive made by `mevid ingest`.")]
Ndata = Annotated[str | None, Option("-n", "--ndata", metavar="N,...", help=help_texts.NDATA)]
Weight = Annotated[str | None, Option("-w", "--weight", metavar="W,...", help=help_texts.WEIGHT)]
BurnIn = Annotated[
    str | None,
    Option(metavar="ROWS|N%", help="Rows to discard from each chain or power (default: auto)."),
]
LikelihoodColumn = Annotated[str | None, Option(metavar="NAME", help="A chain's log likelihood.")]
PriorColumn = Annotated[str | None, Option(metavar="NAME", help="A chain's log prior.")]
PosteriorColumn = Annotated[str | None, Option(metavar="NAME", help="A chain's log posterior.")]
Normalised = Annotated[
    bool | None,
    Option(
        help="Vouch that a chain's log posterior keeps all its constants; with -V, all but a flat "
        "prior's.",
        show_default=False,
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[int | None, Option("-j", "--jobs", min=1, metavar="N", help=help_texts.JOBS)]
Exchangeable = Annotated[str | None, Option(metavar="A1,B1/A2,B2", help=help_texts.EXCHANGEABLE)]
