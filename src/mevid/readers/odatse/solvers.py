"""What f is, by the settings of ODAT-SE's solvers."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from mevid.model.runs import Runs
from mevid.support import limits
from mevid.support.errors import os_errors
from mevid.support.paths import local_path

_KNOWN_SOLVERS = re.compile("sim-trhepd-rheed|leed|feff|sxrd")
# A bound on the time: among many fx.txt, this many are tried before all are taken to lack settings.
_RUNS_TO_TRY = 64


def objective_in(settings: str) -> str:
    """squares, root, the settings that make f no likelihood, or '' for a solver that is unknown."""
    if not _KNOWN_SOLVERS.search(settings):
        return ""
    import tomllib

    with suppress(tomllib.TOMLDecodeError, AttributeError, RecursionError):
        return _objective_of(tomllib.loads(settings).get("solver", {}))
    return ""


def _objective_of(solver: dict[str, Any]) -> str:
    match name := solver.get("name"):
        case "sim-trhepd-rheed":
            factor = str(solver.get("post", {}).get("Rfactor_type", "A"))
            return {"A": "root", "A2": "squares"}.get(factor, f"{name} with Rfactor_type {factor}")
        case "leed":
            factor = str(solver.get("reference", {}).get("rfactor", "rpe"))
            return "root" if factor == "rsq" else f"{name} with rfactor {factor}"
        case "feff":
            return "squares"
        case "sxrd":
            return f"{name}, whose R-factor comes from another program"
    return ""


def with_solver_objective(runs: Runs, first_new: int) -> Runs:
    """Add what f is, from each run's own settings, or else from those beside its files.

    The runs before `first_new` are an archive's, and keep what they have.
    """
    if not runs.kind.is_upstream:
        return runs
    paths, texts = runs.first_paths(), runs.optional("input_text")
    forms_in = cache(_forms_in)

    def form(run: int) -> str:
        if texts[run]:
            return objective_in(texts[run])
        folder, name = os.path.split(local_path(paths[run]))
        if name.startswith("fx.txt"):
            output = folder
        elif os.path.basename(folder) == "0":
            # A run without fx.txt is known by the logs of its first rank.
            output = os.path.dirname(folder)
        else:
            return ""
        parent = os.path.dirname(output)
        nearby = [forms_in(one) for one in (output, parent, os.path.dirname(parent))]
        return _form_beside(output, nearby) if any(map(any, nearby)) else ""

    new = range(first_new, len(runs))
    if not any(map(form, new[:: 1 + len(new) // _RUNS_TO_TRY])):
        return runs
    old = runs.optional("solver_objective")[:first_new]
    return runs.updated(solver_objective=[*old, *map(form, new)])


def _forms_in(folder: str) -> list[str]:
    """By each settings file in the folder. One that cannot be listed has none."""
    names: list[str] = []
    with suppress(OSError):
        names = os.listdir(folder)
    paths = [Path(folder, name) for name in names if name.lower().endswith(".toml")]
    forms = []
    for path in filter(Path.is_file, paths):
        with os_errors(path, "read it"), path.open(encoding="utf-8-sig", errors="replace") as file:
            forms.append(objective_in(file.read(limits.SETTINGS_BYTES)))
    return forms


def _form_beside(output: str, nearby: list[list[str]]) -> str:
    """By the settings that write to `output`; or, if it was renamed, by those next to it."""
    from mevid.readers.odatse.locate import locate

    located = locate(Path(output))
    if located and located.settings:
        return objective_in(located.settings[0].text)
    next_to_it = {*nearby[0], *nearby[1]}
    return next_to_it.pop() if len(next_to_it) == 1 else ""
