"""The `mevid` command: it parses, calls and prints. Each command imports only what it needs."""

import os
import signal
import sys
import warnings

from mevid.support.memory import tune_memory

_ARCHIVE_COMMANDS = (
    "ingest", "compute", "integrate", "show", "export", "plot", "compare", "verify",
)  # fmt: skip
# What these print is a remark on their work, which is a file or an exit status.
_REMARKING_COMMANDS = ("ingest", "compute", "integrate", "verify", "evidence")
USERS_ENVIRONMENT = dict(os.environ)
"""As it was before `main` changed it. A solver is run in this."""


def main() -> None:
    # Each gain below is a median from two cores of a virtual machine, good to about 5 points.
    # mevid spreads its own work over the cores. Not starting BLAS's threads saves 10% on one file.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    tune_memory()
    # A batch system's SIGTERM should clean up just as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _repeat_lost_interrupt
    # Where the signal is ignored, the helper processes would leave no status to wait for.
    if sys.platform != "win32":
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # Plots go to files and need no backend, and Jupyter names one that only its own Python has.
    os.environ.pop("MPLBACKEND", None)
    from mevid.cli.terminal import guard_streams

    arguments, output = sys.argv[1:], guard_streams()
    status = _status(arguments)
    # Only tidying is left, which a second Ctrl-C should not cut short.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    if output.failure and not status:
        status = _report_lost_output(output.failure, arguments)
    sys.stderr.flush()
    if helper := sys.modules.get("mevid.support.netcdf.helper"):
        helper.stop_all()
    # Every file is closed by now. This skips threads that Ctrl-C cut off, and a teardown that takes
    # 10% of the time on one file.
    os._exit(status)


def _repeat_lost_interrupt(lost: sys.UnraisableHookArgs) -> None:
    """Python drops a Ctrl-C that arrives within a finaliser, or within the hooks of a fork."""
    if lost.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(lost)
        return
    from threading import Timer

    # Sent at once, it would arrive within this hook, and be dropped again.
    Timer(0.05, os.kill, [os.getpid(), signal.SIGTERM]).start()


def _status(arguments: list[str]) -> int:
    from mevid.cli.terminal import say_error, warn
    from mevid.support.errors import MevidError, MevidWarning
    from mevid.support.spelling import IS_COMMAND

    IS_COMMAND.set(True)
    warnings.simplefilter("always", MevidWarning)
    warnings.showwarning = lambda message, *_, **__: warn([str(message)])
    try:
        try:
            _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except SystemExit as done:
        return int(done.code or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 1
    except MemoryError:
        say_error("the input is too large for the memory limit of this process.")
    except (MevidError, OSError) as error:
        say_error(str(error))
    else:
        return 0
    return 1


def _report_lost_output(failure: OSError, arguments: list[str]) -> int:
    """Returns the exit status, which is 0 if the work was done all the same."""
    from mevid.cli.terminal import say_error, warn

    message = f"cannot write to standard output: {failure.strerror}."
    names_a_stream = any(word in ("-", "-f-") or word.endswith("=-") for word in arguments)
    wants_text = _asks_for_help(arguments) or (arguments[:1] == ["evidence"] and names_a_stream)
    is_done = bool(arguments) and arguments[0] in _REMARKING_COMMANDS and not wants_text
    # A reader such as `head` has had all that it wanted, and needs no message.
    if isinstance(failure, BrokenPipeError):
        return 0 if is_done else 1
    if is_done:
        warn([f"{message} The work was done."])
        return 0
    say_error(message)
    return 1


def _asks_for_help(arguments: list[str]) -> bool:
    return not arguments or not {"-h", "--help"}.isdisjoint(arguments)


def _will_use_an_archive(arguments: list[str]) -> bool:
    """A guess that affects only speed, since the helper also starts when it is first needed."""
    return not _asks_for_help(arguments) and (
        arguments[0] in _ARCHIVE_COMMANDS or any(word.startswith("--archive") for word in arguments)
    )


def _dispatch(arguments: list[str]) -> None:
    if _will_use_an_archive(arguments):
        # Both processes need numpy. The helper then imports netCDF4 while this one goes on.
        import numpy  # noqa: F401

        from mevid.support.netcdf import helper

        helper.fork_now()
    if arguments[:1] == ["evidence"]:
        from mevid.cli.evidence import evidence

        evidence(arguments[1:])
    else:
        from mevid.cli.app import run

        run(arguments)
