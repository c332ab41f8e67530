"""The list of readers."""

from collections.abc import Callable, Sequence

from mevid.readers import own_output
from mevid.readers.chains import (
    arviz,
    cmdstan,
    cobaya,
    emcee,
    getdist,
    log_table,
    side_files,
)
from mevid.readers.nested import dead_and_live, ultranest
from mevid.readers.nested import table as nested_table
from mevid.readers.odatse import fx, run_files
from mevid.readers.options import ReadOptions
from mevid.readers.power import beast1, beast2, mrbayes, power_table, revbayes
from mevid.readers.recognition import Answer
from mevid.readers.smc import sequince
from mevid.readers.source import Source

# Those that know a text by its top come before those that need a table in it. An fx.txt is
# nearly always certain, so that the readers after it cost nothing where there are thousands.
READERS: list[Callable[[Source, ReadOptions], Answer]] = [
    own_output.examine,
    run_files.examine,
    ultranest.examine,
    dead_and_live.examine_name,
    side_files.examine,
    sequince.examine,
    emcee.examine,
    arviz.examine,
    fx.examine,
    beast1.examine,
    beast2.examine,
    mrbayes.examine,
    revbayes.examine,
    nested_table.examine,
    dead_and_live.examine_posterior,
    cmdstan.examine,
    cobaya.examine,
    power_table.examine,
    log_table.examine,
    getdist.examine,
]


def one_path_for_each_run(paths: Sequence[str]) -> list[str]:
    """Without the files that are read with another of these, as a pattern such as ROOT* gives."""
    finders = (dead_and_live.companions, ultranest.companions)
    read_with_another = {other for find in finders for path in paths for other in find(path)}
    return [path for path in paths if path not in read_with_another]
