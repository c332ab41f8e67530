"""The log of BEAST 1's `marginalLikelihoodEstimator`, with generalised stepping stones too.

The sampled density is destination * exp(theta * delta), where delta is source - destination in
logarithms. So theta is the power and delta the log likelihood, be the destination the prior or a
working distribution.
"""

from functools import partial

from mevid.readers.options import ReadOptions
from mevid.readers.power.rows import read_columns
from mevid.readers.recognition import NOT_TEXT, Answer, Claim, Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table import plain_name


def examine(source: Source, options: ReadOptions) -> Answer:
    if not source.is_text:
        return NOT_TEXT
    for names in source.table.layout.headings:
        plain = list(map(plain_name, names))
        for theta, name in enumerate(plain):
            stem = name.removesuffix("theta")
            if stem in ("", name):
                continue
            has_ends = {f"{stem}source", f"{stem}destination"} <= set(plain)
            if f"{stem}delta" in plain and (has_ends or stem == "pathlikelihood"):
                columns = theta, plain.index(f"{stem}delta")
                read = partial(read_columns, source.table, *columns, "beast1")
                return Claim(Likeness.CERTAIN, read)
            if has_ends:
                return Objection(
                    Likeness.CERTAIN,
                    f"is BEAST 1's log of path sampling, but has no column delta beside "
                    f"{names[theta]}. Give the log with all its columns",
                )
    return Objection(Likeness.NONE, "lacks the columns of BEAST 1's path sampling")
