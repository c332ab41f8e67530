"""RevBayes's `powerPosterior`: the whole file, or the file of one stone."""

import os
import re
from functools import partial

from mevid.readers.options import ReadOptions
from mevid.readers.power.rows import read_columns
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import plain_name

_COLUMNS = {"state", "power", "likelihood"}
_MONITOR_COLUMNS = {"iteration", "posterior", "likelihood", "prior"}


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    for names in source.table.layout.headings:
        plain = list(map(plain_name, names))
        # pandas and R may have added a column of row numbers.
        if set(plain) - {"", "unnamed0"} == _COLUMNS:
            columns = plain.index("power"), plain.index("likelihood")
            return Claim(
                Likeness.CERTAIN, partial(read_columns, source.table, *columns, "revbayes")
            )
        if set(plain) >= _MONITOR_COLUMNS and re.search(
            r"_stone_\d+\.", os.path.basename(source.path)
        ):
            return Objection(
                Likeness.CERTAIN,
                "is RevBayes's monitor of one stone of a power posterior, not a sample of the "
                "posterior. Give the file with the columns state, power and likelihood",
            )
    return Objection(Likeness.NONE, "lacks the columns of RevBayes's power posteriors")
