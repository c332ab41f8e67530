"""The list of commands."""

import sys

import click

from mevid.cli import archives, compare, completion, evidence, ingest, integrate, options, terminal
from mevid.model.version import __version__


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """In the order of their use, and with their first sentences whole."""
        rows = [(name, one.get_short_help_str(sys.maxsize)) for name, one in self.commands.items()]
        with formatter.section("Commands"):
            formatter.write_dl(rows)


@click.command(
    "evidence",
    help=evidence.SUMMARY,
    add_help_option=False,
    context_settings={"ignore_unknown_options": True},
)
@options.path_argument("arguments", nargs=-1)
def _evidence(arguments: tuple[str, ...]) -> None:
    evidence.evidence(list(arguments))


@click.group(
    cls=_Commands,
    commands=[
        ingest.ingest,
        archives.compute,
        integrate.integrate,
        archives.show,
        archives.export,
        archives.plot,
        compare.compare,
        archives.verify,
        _evidence,
    ],
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="mevid %(version)s", help="Print the version.")
@options.flag("--install-completion", help="Set up completion in your shell.")
@options.flag("--show-completion", help="Print the script for that completion.")
@click.pass_context
def _mevid(context: click.Context, install_completion: bool, show_completion: bool) -> None:
    """Bayesian model evidence from Monte Carlo output."""
    if install_completion or show_completion:
        print(completion.install(_mevid) if install_completion else completion.script(_mevid))
        context.exit()
    if not context.invoked_subcommand:
        print(context.get_help())
        raise SystemExit(2)


def run(arguments: list[str]) -> None:
    """Unlike click's own `main`, this leaves Ctrl-C and broken pipes to the caller."""
    completion.answer_if_asked(_mevid)
    try:
        with _mevid.make_context("mevid", list(arguments)) as context:
            _mevid.invoke(context)
    except click.exceptions.Exit as done:
        raise SystemExit(done.exit_code) from None
    except click.UsageError as error:
        if error.ctx:
            advice = f"Try '{error.ctx.command_path} -h' for help."
            print(error.ctx.get_usage(), advice, sep="\n", file=sys.stderr)
        terminal.say_error(error.format_message())
        raise SystemExit(2) from None
