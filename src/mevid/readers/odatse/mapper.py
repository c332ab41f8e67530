"""Having the user's solver evaluate any points, through ODAT-SE's mapper."""

import shlex
import shutil
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tomli_w

from mevid.readers.odatse.settings import Settings
from mevid.support import supervision
from mevid.support.arrays import Array
from mevid.support.errors import MevidError, os_errors

# ColorMap.txt has only six decimals, and each rank's runner.log has every digit.
_RUNNER_LOG = {"interval": 100, "filename": "runner.log", "write_result": True, "write_input": True}
# Its rows begin with the count and two times.
_COLUMN_OF_F = 3
_KEPT_OF_ALGORITHM = ("label_list", "seed", "seed_delta")


class Command(NamedTuple):
    line: str
    environment: Mapping[str, str]


class Mapper:
    """Runs `command` once for each batch, from the folder of the settings.

    Everything that it writes goes into a new folder in `scratch`, which all ranks must see.
    """

    def __init__(self, command: Command, settings: Settings, scratch: Path) -> None:
        self._settings, self._scratch = settings, scratch.resolve()
        self._environment = command.environment
        try:
            self._arguments = shlex.split(command.line)
        except ValueError as error:
            raise MevidError(f"--command cannot be split into words: {error}.") from None
        if not self._arguments:
            raise MevidError('--command is empty. Name the solver, such as "odatse-STR".')

    def __call__(self, positions: Array) -> Array:
        with os_errors(self._scratch, "write there"):
            folder = Path(tempfile.mkdtemp(prefix="solver-", dir=self._scratch))
            rows = (" ".join(map(repr, [i, *row])) for i, row in enumerate(positions.tolist(), 1))
            (folder / "points.txt").write_text("\n".join(rows) + "\n")
            (folder / "input.toml").write_text(tomli_w.dumps(self._document(folder)), "utf-8")
        self._run(folder)
        f = self._read_results(folder, positions)
        shutil.rmtree(folder, ignore_errors=True)
        return f

    def _document(self, folder: Path) -> dict[str, Any]:
        """The run's settings, with the mapper as their algorithm."""
        document = tomllib.loads(self._settings.text)
        algorithm = {k: v for k, v in document["algorithm"].items() if k in _KEPT_OF_ALGORITHM}
        param = {"mesh_path": str(folder / "points.txt")}
        return document | {
            "base": document.get("base", {}) | {"output_dir": str(folder / "output")},
            "algorithm": algorithm | {"name": "mapper", "param": param},
            "runner": document.get("runner", {}) | {"log": _RUNNER_LOG},
        }

    def _run(self, folder: Path) -> None:
        arguments = [*self._arguments, str(folder / "input.toml")]
        home, log = self._settings.path.parent, folder / "solver.log"
        with os_errors(self._arguments[0], f"run it from {home.resolve()}"):
            status = supervision.run_supervised(arguments, home, self._environment, log)
        if status:
            raise self._failure(folder, supervision.describe_status(status))

    def _read_results(self, folder: Path, positions: Array) -> Array:
        """Results are matched by position, however the ranks shared the points."""
        found: dict[tuple[float, ...], float] = {}
        for log in folder.glob(f"output/*/{_RUNNER_LOG['filename']}"):
            with os_errors(log, "read it"):
                lines = log.read_text(errors="replace").splitlines()
            for line in filter(lambda line: line.strip() and not line.startswith("#"), lines):
                # A solver may return an array of one number, which is logged in brackets.
                cells = line.replace("[", "").replace("]", "").split()[_COLUMN_OF_F:]
                try:
                    f, *position = map(float, cells)
                except ValueError:
                    raise self._failure(folder, f"logged no number for f in {log}") from None
                found[tuple(position)] = f
        keys = list(map(tuple, positions.tolist()))
        if missing := sum(key not in found for key in keys):
            raise self._failure(
                folder,
                f"ended with exit status 0, but logged no result for {missing:,} of {len(keys):,} "
                "points. It must run ODAT-SE on the settings file that is its last argument. If it "
                "ran on the runs' own settings instead, it has written over their output",
            )
        return np.array([found[key] for key in keys])

    def _failure(self, folder: Path, what: str) -> MevidError:
        lines = supervision.last_lines(folder / "solver.log")
        quoted = "".join(f"\n  {line}" for line in lines)
        said = f"Its last lines were:{quoted}\n" if lines else "It printed nothing. "
        return MevidError(
            f"`{shlex.join(self._arguments)}` {what}. {said}Its input and output are in {folder}. "
            "Finished batches are kept, and the same command resumes after them."
        )
