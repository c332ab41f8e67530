"""What f is, by the settings of ODAT-SE's solvers."""

import os
import re
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mevid.model.runs import Runs
from mevid.readers.chains.side_files import read_side_file
from mevid.support.paths import local_path

if TYPE_CHECKING:
    from mevid.readers.odatse.locate import Locator

_KNOWN_SOLVERS = ("sim-trhepd-rheed", "leed", "feff", "sxrd")
# Without these lines, the settings of a model's runs are one text, which is parsed once.
_OF_ONE_RUN = re.compile(r"\n[ \t]*(seed|output_dir|root_dir)[ \t]*=.*")


def objective_in(settings: str) -> str:
    """squares, root, the settings that make f no likelihood, or '' for a solver that is unknown."""
    if not any(solver in settings for solver in _KNOWN_SOLVERS):
        return ""
    return _objective_in_toml(_OF_ONE_RUN.sub("", settings))


@lru_cache(16)
def _objective_in_toml(settings: str) -> str:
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


class SolverObjectives:
    """Finds what f is. It lists each folder once, so it must not outlive one reading."""

    def __init__(self) -> None:
        self._forms_in = cache(_forms_in)

    @cached_property
    def _locator(self) -> Locator:
        from mevid.readers.odatse.locate import Locator

        return Locator()

    def added_to(self, runs: Runs) -> Runs:
        """From each run's own settings, or else from those beside its files."""
        if not runs.kind.is_upstream:
            return runs
        forms = [
            objective_in(text) if text else self._beside(local_path(path))
            for path, text in zip(runs.first_paths(), runs.optional("input_text"), strict=True)
        ]
        return runs.updated(solver_objective=forms) if any(forms) else runs

    def _beside(self, path: str) -> str:
        """By the settings that write to this output; or, if it was renamed, by those next to it."""
        output, _, name = path.rpartition(os.sep)
        if not name.startswith("fx.txt"):
            # A run without fx.txt is known by the logs of its first rank.
            output, _, rank = output.rpartition(os.sep)
            if rank != "0":
                return ""
        parent = output.rpartition(os.sep)[0]
        next_to_it = self._forms_in(output) | self._forms_in(parent)
        nearby = next_to_it | self._forms_in(parent.rpartition(os.sep)[0])
        if not any(nearby):
            return ""
        if next_to_it and len(nearby) == 1:
            # It does not matter which of them is this run's.
            return nearby.pop()
        located = self._locator.locate(Path(output + os.sep))
        if located and located.settings:
            return objective_in(located.settings[0].text)
        return next_to_it.pop() if len(next_to_it) == 1 else ""


def _forms_in(folder: str) -> set[str]:
    """By each settings file in the folder. One that cannot be listed has none."""
    try:
        names = os.listdir(folder + os.sep)
    except OSError:
        return set()
    paths = (folder + os.sep + name for name in names if name.lower().endswith(".toml"))
    return {objective_in(text) for text in map(read_side_file, paths) if text is not None}
