"""The list of readers."""

from collections.abc import Callable

from mevid.readers import own_output
from mevid.readers.chains import emcee, log_table
from mevid.readers.odatse import fx, run_files
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Answer
from mevid.readers.smc import sequince
from mevid.readers.source import Source

# Those that know a text by its top come before those that need a table in it.
READERS: list[Callable[[Source, ReadOptions], Answer]] = [
    own_output.examine,
    run_files.examine,
    sequince.examine,
    emcee.examine,
    fx.examine,
    log_table.examine,
]
