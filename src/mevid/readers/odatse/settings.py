"""ODAT-SE's input.toml."""

import hashlib
import math
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mevid.estimators.common.region import Region
from mevid.readers.odatse.mesh import Mesh, MeshFile
from mevid.readers.odatse.presence import status
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError, OperatingSystemError, os_errors


@dataclass(frozen=True)
class Settings:
    path: Path
    text: str
    sha256: str
    output: Path
    algorithm: str
    seed: float
    labels: list[str]
    options: dict[str, Any]
    """The algorithm's own table."""
    chosen_start: bool
    region: Region | None = None
    step: Array | None = None
    mesh: Mesh | None = None


def read(path: Path) -> Settings | None:
    """The settings, or None if this TOML file is not ODAT-SE's."""
    with os_errors(path, "read it"), path.open("rb") as file:
        raw = file.read(limits.SETTINGS_BYTES + 1)
    if len(raw) > limits.SETTINGS_BYTES:
        raise MevidError(f"{path}: is larger than the limit of {limits.SETTINGS_BYTES >> 20} MiB.")
    return parse(raw, path)


def parse(raw: bytes, path: Path) -> Settings | None:
    text = raw.decode("utf-8-sig", errors="replace")
    try:
        document = tomllib.loads(text)
        if "algorithm" not in document:
            return None
        return Settings(
            path, text, hashlib.sha256(raw).hexdigest(), **_fields(document, path.parent)
        )
    except OperatingSystemError:
        raise
    except KeyError as error:
        raise MevidError(f"{path}: lacks the setting {error}.") from error
    except (ValueError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise MevidError(f"{path}: is not valid as ODAT-SE's settings: {error}.") from error


def _fields(document: dict[str, Any], folder: Path) -> dict[str, Any]:
    base, algorithm = document.get("base", {}), document["algorithm"]
    param, name = algorithm.get("param", {}), str(algorithm["name"])
    root = _nearby(folder, base.get("root_dir", "."), otherwise=folder)
    fields = {
        "output": _nearby(root, base.get("output_dir", ".")),
        "algorithm": name,
        "seed": float(algorithm.get("seed", math.nan)),
        "labels": [str(label) for label in algorithm.get("label_list", [])],
        "options": {key: float(value) for key, value in algorithm.get(name, {}).items()},
        "chosen_start": False,
    }
    limitation = document.get("runner", {}).get("limitation", {})
    offset = _matrix(limitation.get("co_b", [])).ravel()
    matrix = _matrix(limitation.get("co_a", []))
    if "mesh_path" in param:
        by_radius = "neighborlist_path" not in param
        file = MeshFile(
            _nearby(root, param["mesh_path"]),
            int(param.get("skiprows", 0)),
            param.get("comments", "#"),
            param.get("delimiter"),
        )
        return fields | {"mesh": Mesh(file, matrix, offset, by_radius)}
    lower, upper = np.array([param["min_list"], param["max_list"]], float)
    if param.get("use_grid"):
        counts = [min(int(count), 1 << 24) for count in param["num_list"]]
        return fields | {
            "mesh": Mesh(list(map(np.linspace, lower, upper, counts, strict=True)), matrix, offset)
        }
    matrix = matrix.reshape(len(offset), len(lower))
    periodic = np.broadcast_to(np.array(param.get("pbc_list", False), bool), lower.shape)
    # Later versions insist on one of these, and 2.2.1 takes 1.
    step = np.array(param.get("step_list", param.get("unit_list", 1)), float)
    return fields | {
        "region": Region(lower, upper, periodic, matrix, offset),
        "step": np.abs(np.broadcast_to(step, lower.shape)),
        "chosen_start": np.size(param.get("initial_list", [])) > 0,
    }


def _nearby(folder: Path, setting: str, otherwise: Path | None = None) -> Path:
    """A path in the settings. An absolute one is looked for here first: the run may be a copy."""
    path = Path(os.path.expanduser(setting))
    if not path.is_absolute():
        return folder / path
    copy = otherwise or folder / path.name
    return copy if status(copy) else path


def _matrix(value: str | list[list[float]]) -> Array:
    """ODAT-SE takes a list of rows, or a text with a row on each line."""
    return np.array(value.split() if isinstance(value, str) else value, float)
