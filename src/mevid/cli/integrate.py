"""`mevid integrate`"""

from typing import Annotated

from typer import Option

from mevid.cli import USERS_ENVIRONMENT, options, terminal
from mevid.support.threads import Workers


def integrate(
    archive: options.Archive,
    command: Annotated[
        str,
        Option(
            metavar="CMD",
            help='The solver, such as "mpiexec -n 64 odatse-STR". It is run without a shell, from '
            "the folder of the settings, and must read the settings file that it gets as its "
            "last argument.",
        ),
    ],
    settings: Annotated[
        str | None,
        Option(
            "--input",
            metavar="TOML",
            help="The runs' settings, if the archive has only fx.txt or the runs have moved.",
        ),
    ] = None,
    evaluations: Annotated[
        float | None,
        Option(
            metavar="N",
            help="How many evaluations to add. The default is as many as one run made, stopping "
            "early at an error of 0.01.",
        ),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of the random points.")] = 0,
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="ARCHIVE", help="Write here, and leave ARCHIVE as it is."),
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace whatever -o names.")] = False,
) -> None:
    """Find the true evidence by new evaluations with your own solver."""
    from mevid.evidence.request import check_numbers
    from mevid.evidence.summary import headline
    from mevid.output.text import report
    from mevid.readers.odatse.mapper import Command
    from mevid.workflows.integrate import integrate_archive

    runs, result = integrate_archive(
        archive,
        Command(command, USERS_ENVIRONMENT),
        settings,
        *check_numbers(evaluations, seed),
        output or archive,
        force,
        Workers.up_to(None),
        terminal.remark,
    )
    summary = headline(runs, result)
    terminal.say(report.headline(summary))
    terminal.warn(summary["warnings"])
