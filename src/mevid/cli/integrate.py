"""`mevid integrate`"""

import click

from mevid.cli import USERS_ENVIRONMENT, options, terminal
from mevid.support.threads import Workers


@click.command()
@options.archive
@click.option(
    "--command",
    required=True,
    metavar="CMD",
    help='The solver, such as "mpiexec -n 64 odatse-STR". It is run without a shell, from the '
    "folder of the settings, and must read the settings file that it gets as its last argument.",
)
@options.path_option(
    "--input",
    "settings",
    help="The runs' settings, if the archive has only fx.txt or the runs have moved.",
)
@click.option(
    "--evaluations",
    type=float,
    metavar="N",
    help="How many evaluations to add. The default is as many as one run made, stopping early at "
    "an error of 0.01.",
)
@click.option(
    "--seed", default=0, show_default=True, metavar="N", help="The seed of the random points."
)
@options.path_option("-o", "--output", help="Write here, and leave ARCHIVE as it is.")
@options.flag("--force", help="Replace whatever -o names.")
def integrate(
    archive: str,
    command: str,
    settings: str | None,
    evaluations: float | None,
    seed: int,
    output: str | None,
    force: bool,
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
