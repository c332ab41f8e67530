"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from mevid.cli import help_texts

Archive = Annotated[str, Argument(metavar="ARCHIVE", help="An archive made by `mevid ingest`.")]
BurnIn = Annotated[
    str | None, Option(metavar="ROWS|N%", help="Rows to discard from each chain (default: auto).")
]
LikelihoodColumn = Annotated[str | None, Option(metavar="NAME", help="A chain's log likelihood.")]
PriorColumn = Annotated[str | None, Option(metavar="NAME", help="A chain's log prior.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[int | None, Option("-j", "--jobs", min=1, metavar="N", help=help_texts.JOBS)]
Exchangeable = Annotated[
    str | None,
    Option(
        metavar="A1,B1/A2,B2",
        help="Groups of ODAT-SE's parameters that can swap places, as peaks can; or none.",
    ),
]
