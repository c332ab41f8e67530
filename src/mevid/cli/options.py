"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

Archive = Annotated[str, Argument(metavar="ARCHIVE", help="An archive made by `mevid ingest`.")]
NDATA = Option("-n", "--ndata", metavar="N,...", help="Number of data points in each dataset.")
Weight = Annotated[
    str | None,
    Option(
        "-w",
        "--weight",
        metavar="W,...",
        help="Relative weight of each dataset.",
        show_default="equal",
    ),
]
Volume = Annotated[
    float | None,
    Option("-V", "--Volume", "--volume", help="Volume of the prior's domain.", show_default="1"),
]
BurnIn = Annotated[
    str | None,
    Option(metavar="ROWS|N%", help="Rows to discard from each chain.", show_default="auto"),
]
Parameters = Annotated[
    str | None,
    Option(
        metavar="A,B,log:C",
        help="Every sampled column of a chain; log:C if the logged prior is a density over log C.",
    ),
]
LikelihoodColumn = Annotated[str | None, Option(metavar="NAME", help="A chain's log likelihood.")]
PriorColumn = Annotated[str | None, Option(metavar="NAME", help="A chain's log prior.")]
AutoFocus = Annotated[bool, Option("--auto-focus", help="Show only the region of the maximum.")]
FocusFactor = Annotated[float, Option(help="Width of that region, from 0 (tight) to 1.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[
    int | None, Option("-j", "--jobs", min=1, help="Cores to use.", show_default="all allowed")
]
FromList = Annotated[
    str | None, Option(metavar="FILE", help="Read more paths, one to a line; - for standard input.")
]
