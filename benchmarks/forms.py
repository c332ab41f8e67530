"""The same table in the forms that people and programs leave it in.

Each form takes the lines above the table and its rows of cells, and gives the file's text.
"""

import bz2
import gzip
import lzma
import random
import string
from pathlib import Path

from benchmarks.inputs import SETTINGS

NAMES = ["beta", "fx_mean", "fx_error", "nreplica", "log(Z/Z0)", "acceptance"]


def text(above, rows, separator=" ", end="\n"):
    return end.join([*above, *map(separator.join, rows), ""])


def each_cell(change, rows):
    return [list(map(change, row)) for row in rows]


def origin():
    """Words that differ from file to file, in their letters as well as their digits."""
    host = "".join(random.choices(string.ascii_lowercase, k=7))
    day, seed = random.randint(1, 28), random.randrange(10**6)
    return f"PAMC on {host}{seed % 97}, 2026-03-{day:02}, seed {seed}"


def scattered(line, rows, every=40):
    """The rows, with the line in a few places among them."""
    rows = list(rows)
    for place in sorted(random.sample(range(1, len(rows)), len(rows) // every), reverse=True):
        rows.insert(place, [line])
    return rows


def fortran(cell):
    return f"{float(cell):.15E}".replace("E", "D")


FX_FORMS = {
    "clean": text,
    "comment at the end": lambda above, rows: text(above, rows) + f"# {origin()}\n",
    "comments between rows": lambda above, rows: text(above, scattered("# checkpoint", rows)),
    "blank lines": lambda above, rows: text(above, scattered("", rows)) + "\n",
    "no final newline": lambda above, rows: text(above, rows)[:-1],
    "host in a comment": lambda above, rows: text([f"# {origin()}", *above], rows),
    "host in a title": lambda above, rows: text([origin(), *above], rows),
    "CRLF": lambda above, rows: text(above, rows, end="\r\n"),
    "CR": lambda above, rows: text(above, rows, end="\r"),
    "byte-order mark": lambda above, rows: "\ufeff" + text(above, rows),
    "tabs": lambda above, rows: text(above, rows, "\t"),
    "aligned columns": lambda above, rows: text(above, each_cell("{:>23}".format, rows)),
    "commas": lambda above, rows: text(above, rows, ","),
    "padded bars": lambda above, rows: text(above, rows, " | "),
    "empty cells at the ends": lambda above, rows: text(above, rows, ",", ",,\n"),
    "decimal commas": lambda above, rows: text(above, rows, ";").replace(".", ","),
    "quotes": lambda above, rows: text(above, each_cell('"{}"'.format, rows), ","),
    "Fortran exponents": lambda above, rows: text(above, each_cell(fortran, rows)),
    "names": lambda above, rows: text([], [NAMES, *rows]),
    "no header": lambda above, rows: text([], rows),
    "index column": lambda above, rows: text(
        [], [["", *NAMES], *([str(index), *row] for index, row in enumerate(rows))], ","
    ),
    "five columns": lambda above, rows: text(above[:5], [row[:5] for row in rows]),
    "falling order": lambda above, rows: text(above, rows[::-1]),
    "different lengths": lambda above, rows: text(above, rows[: len(rows) - random.randrange(20)]),
    "beside settings": text,
    "gzip": text,
    "bzip2": text,
    "xz": text,
}
PACKERS = {
    "gzip": (".gz", gzip.compress),
    "bzip2": (".bz2", bz2.compress),
    "xz": (".xz", lzma.compress),
}
# Upstream reads through numpy.loadtxt, which refuses the others.
UPSTREAM_READS = [
    "clean",
    "comment at the end",
    "comments between rows",
    "blank lines",
    "no final newline",
    "host in a comment",
    "CRLF",
    "tabs",
    "aligned columns",
    "no header",
    "five columns",
    "falling order",
    "beside settings",
    *PACKERS,
]

# With each, what numpy.loadtxt must be told to read it, or None if it cannot.
CHAIN_FORMS = {
    "clean": (lambda rows: text([], rows, "\t"), {}),
    "aligned columns": (lambda rows: text([], each_cell("{:>24}".format, rows)), {}),
    "CRLF": (lambda rows: text([], rows, "\t", "\r\n"), {}),
    "commas and comments": (
        lambda rows: text([], scattered("# checkpoint", rows, 1000), ","),
        {"delimiter": ","},
    ),
    "commas and blank rows": (
        lambda rows: text([], scattered("," * (len(rows[0]) - 1), rows, 1000), ","),
        None,
    ),
    "trailing tabs": (lambda rows: text([], rows, "\t", "\t\n"), {}),
    "quotes": (
        lambda rows: text([], each_cell('"{}"'.format, rows), ","),
        {"delimiter": ",", "quotechar": '"'},
    ),
    "text column": (
        lambda rows: text([], [[*row, random.choice(["Gibbs", "NUTS"])] for row in rows], "\t"),
        {"usecols": tuple(range(12))},
    ),
}


def rewrite_fx(path, form, folder):
    """A copy of a clean fx.txt in another form, as `folder`/seed/fx.txt."""
    lines = path.read_text().splitlines()
    above, rows = lines[:6], [line.split() for line in lines[6:]]
    content = FX_FORMS[form](above, rows).encode()
    extension, pack = PACKERS.get(form, ("", bytes))
    copy = Path(folder, path.parent.name, path.name + extension)
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(pack(content))
    if form == "beside settings":
        seeded = SETTINGS.replace("[algorithm]", f"[algorithm]\nseed = {random.randrange(10**6)}")
        copy.with_name("input.toml").write_text(f'{seeded}[solver]\nname = "feff"\n')
    return copy


def rewrite_chain(path, form, copy):
    rows = [line.split() for line in Path(path).read_text().splitlines()]
    Path(copy).write_text(CHAIN_FORMS[form][0](rows), newline="")
    return copy
