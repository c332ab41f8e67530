"""The `mevid` command: it parses, calls and prints. Each command imports only what it needs."""

import gc
import os
import signal
import sys
import warnings
from contextlib import suppress


def main() -> None:
    # mevid spreads its own work over the cores, and starting BLAS's threads takes time.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # On virtual machines, fresh huge pages can take longer to get than their arrays take to fill.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    # Having freed one large block, glibc keeps such blocks for reuse rather than unmapping each.
    bytes(30 << 20)
    # Imports make many objects and no garbage, and arrays are freed without the collector.
    gc.set_threshold(200_000, 50, 100)
    # A batch system's SIGTERM should clean up just as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            # The C locale claims ASCII, where paths and terminals are in fact UTF-8.
            encoding = "utf-8" if stream.encoding == "ascii" else stream.encoding
            stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    status = _status()
    with suppress(OSError):
        sys.stderr.flush()
    # Every file is closed by now. This skips a slow teardown, and threads that Ctrl-C cut off.
    os._exit(status)


def _status() -> int:
    from mevid.cli.terminal import say_error, warn
    from mevid.support.errors import MevidError, MevidWarning
    from mevid.support.spelling import IS_COMMAND

    IS_COMMAND.set(True)
    warnings.simplefilter("always", MevidWarning)
    warnings.showwarning = lambda message, *_, **__: warn([str(message)])
    try:
        try:
            _dispatch(sys.argv[1:])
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


def _dispatch(arguments: list[str]) -> None:
    if arguments[:1] == ["evidence"]:
        from mevid.cli.evidence import evidence

        evidence(arguments[1:])
    else:
        from mevid.cli.app import app

        app(arguments, prog_name="mevid")
