"""The other timed inputs in the shapes that real ones have, each beside a plain one of its size.

A function here makes one input in the working folder, and returns the paths to ingest.
"""

import gzip
import random
import shutil
from functools import partial
from pathlib import Path

from benchmarks import forms, inputs, power_inputs

MEGABYTES, FILES = 100, 3000


def rewritten(path, change):
    Path(path).write_bytes(change(Path(path).read_bytes()))
    return path


def packed(path):
    Path(f"{path}.gz").write_bytes(gzip.compress(Path(path).read_bytes(), 1))
    return f"{path}.gz"


def crlf(text):
    return text.replace(b"\n", b"\r\n")


def with_comments(text):
    lines = text.split(b"\n")
    lines[1000::1000] = [b"# checkpoint\n\n" + line for line in lines[1000::1000]]
    return b"\n".join(lines)


def cut_short(text):
    return text[:-30]


def resumed(text):
    """The steps of a tenth of the run are logged twice."""
    header, *rows = text.splitlines(keepends=True)
    half = len(rows) // 2
    again = next(n for n in range(len(rows) * 2 // 5, half) if rows[n].split()[1] == b"0")
    return b"".join([header, *rows[:half], *rows[again:]])


def folder(change=None, **shape):
    path = inputs.run_folder("run", MEGABYTES, **shape)
    for log in path.glob("output/*/*.txt") if change else ():
        rewritten(log, change)
    return [path]


def folder_without(name):
    (path,) = folder()
    (path / name).unlink()
    return [path]


def combined_folder():
    (path,) = folder()
    for rank in path.glob("output/*/"):
        logs = [
            [f"<{log.name}> {line}" for line in log.read_text().splitlines(keepends=True)]
            for log in (rank / "trial.txt", rank / "result.txt")
        ]
        # ODAT-SE writes all walkers of a step at once.
        blocks = (log[start : start + 50] for start in range(0, len(logs[0]), 50) for log in logs)
        shutil.rmtree(rank)
        rank.mkdir()
        (rank / "combined.txt").write_text("".join(line for block in blocks for line in block))
    return [path]


def chain(change=bytes, parameters=10):
    return [rewritten(inputs.chain("chain.txt", MEGABYTES, parameters), change)]


def chain_in_files(count):
    header, *rows = Path(*chain()).read_text().splitlines(keepends=True)
    paths, length = [Path(f"chain{index}.txt") for index in range(count)], len(rows) // count
    for index, path in enumerate(paths):
        path.write_text("".join([header, *rows[index * length : (index + 1) * length]]))
    return paths


def nested(change=bytes):
    return [rewritten(inputs.nested_run("run_dead-birth.txt", MEGABYTES), change)]


def powers(change=bytes):
    return [rewritten(power_inputs.write_log("powers.log", "RevBayes", MEGABYTES), change)]


def fx_files(change_rows=list):
    paths = inputs.fx_files("runs", FILES)
    for path in paths:
        lines = path.read_text().splitlines()
        path.write_text(forms.text(lines[:6], change_rows([line.split() for line in lines[6:]])))
    return paths


def own_ladder(rows):
    factor = random.uniform(0.9, 1.1)
    return [[str(float(beta) * factor), *rest] for beta, *rest in rows]


def underflowed(rows):
    return rows[:-10] + [[*row[:4], "-inf", row[5]] for row in rows[-10:]]


def of_exchange(rows):
    """As many replicas as rows."""
    return [[*row[:2], str(float(row[2]) / 10), str(len(rows)), *row[4:]] for row in rows]


def fx_in_run_folders():
    """The folder of all runs is given, and each has its settings and an output folder."""
    for path in fx_files():
        (path.parent / "output").mkdir()
        path.rename(path.parent / "output/fx.txt")
        (path.parent / "input.toml").write_text(inputs.SETTINGS)
    return ["runs"]


def fx_with_settings_above():
    """Each output folder is given, and all their settings stand in the folder above."""
    folders = [path.parent for path in fx_files()]
    for one in folders:
        one.with_suffix(".toml").write_text(inputs.SETTINGS.replace('output"', f'{one.name}"'))
    return folders


# The first of each group is the plain input.
VARIANTS = {
    "folder": {
        "4 ranks": folder,
        "128 ranks": partial(folder, ranks=128, steps=10),
        "2,000 temperatures": partial(folder, temperatures=2000, steps=5),
        "2 steps at each temperature": partial(folder, steps=2),
        "CRLF": partial(folder, crlf),
        "cut short": partial(folder, cut_short),
        "resumed": partial(folder, resumed),
        "combined.txt": combined_folder,
        "no input.toml": partial(folder_without, "input.toml"),
    },
    "chain": {
        "one file": chain,
        "comments": partial(chain, with_comments),
        "cut short": partial(chain, cut_short),
        "gzip": lambda: [packed(*chain())],
        "50 parameters": partial(chain, parameters=50),
        "in 200 files": partial(chain_in_files, 200),
    },
    "PolyChord": {
        "as written": nested,
        "CRLF": partial(nested, crlf),
        "gzip": lambda: [packed(*nested())],
    },
    "RevBayes": {
        "as written": powers,
        "CRLF": partial(powers, crlf),
        "comments": partial(powers, with_comments),
        "cut short": partial(powers, cut_short),
    },
    f"{FILES:,} fx.txt": {
        "one ladder": fx_files,
        "each with its own ladder": partial(fx_files, own_ladder),
        "of any length": partial(fx_files, lambda rows: rows[: random.randint(20, len(rows))]),
        "underflowed": partial(fx_files, underflowed),
        "of exchange runs": partial(fx_files, of_exchange),
        "each given twice": lambda: fx_files()[: FILES // 2] * 2,
        "in run folders": fx_in_run_folders,
        "in folders with no settings": lambda: [path.parent for path in fx_files()],
        "in folders with their settings above": fx_with_settings_above,
    },
}
