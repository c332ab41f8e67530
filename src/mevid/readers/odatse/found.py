"""What a run's folder has shown so far, and what its fx.txt and settings add to that."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mevid.estimators.common.region import Region
from mevid.model.runs import Ladder, Runs
from mevid.readers.odatse import fx
from mevid.readers.odatse.locate import Located
from mevid.readers.odatse.settings import Settings
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Objection
from mevid.readers.table import Table, TextFile
from mevid.support.errors import MevidError, OperatingSystemError
from mevid.support.paths import recorded_paths
from mevid.support.text import numbered_names, storable
from mevid.support.threads import Workers

FORMAT = "odatse-folder"


@dataclass
class Found:
    notes: list[str]
    ladder: Ladder | None = None
    refusal: MevidError | None = None
    """Why fx.txt cannot stand alone."""
    note_on_fx: str = ""
    """What it lacks, which matters only if it stands alone."""
    variables: dict[str, Any] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)

    def open_fx(self, located: Located) -> Table:
        """The run's fx.txt as one block, so that the file is closed."""
        file = TextFile(os.path.join(located.output, "fx.txt"))
        table = Table(file.path, [b"".join(file.blocks(Workers()))])
        if isinstance(answer := fx.examine_table(table, ReadOptions()), Objection):
            raise MevidError(f"{file.path}: {answer.reason}.")
        self.digests[file.path] = file.sha256()
        return table

    def add_header(self, of_fx: Runs, run: int) -> None:
        """What the reader of fx.txt learnt besides the ladder."""
        self.variables["algorithm"] = of_fx.optional("algorithm")[run]
        self.note_on_fx = of_fx.optional("source_notes")[run]

    def add_settings(
        self, settings: Settings, check_mesh: Callable[[], None] | None = None
    ) -> None:
        self.digests[str(settings.path)] = settings.sha256
        self.variables |= {
            "algorithm": settings.algorithm,
            "seed": settings.seed,
            "input_text": storable(settings.text),
            "chosen_start": settings.chosen_start,
        }
        try:
            if check_mesh:
                check_mesh()
            self.variables |= _space_variables(settings, self.digests)
        except OperatingSystemError:
            raise
        except MevidError as error:
            self.notes.append(f"The mesh is not used: {error}")
        if settings.region:
            numbered = numbered_names(len(settings.region.lower))
            labels = settings.labels if len(settings.labels) == len(numbered) else numbered
            self.variables["parameter"] = labels

    def all_variables(self) -> dict[str, Any]:
        """All but the ladder."""
        return self.variables | {
            "relative_log_z": True,
            "source_path": "\n".join(recorded_paths(self.digests)),
            "source_sha256": "\n".join(self.digests.values()),
            "source_format": FORMAT,
            "source_notes": storable("\n".join(filter(None, [*self.notes, self.note_on_fx]))),
        }


def describe_region(region: Region) -> str:
    words = " x ".join(
        f"[{lower!r}, {upper!r}]"
        for lower, upper in zip(region.lower.tolist(), region.upper.tolist(), strict=True)
    )
    if len(region.matrix):
        words += f" where {region.matrix.tolist()} x + {region.offset.tolist()} > 0"
    return words


@np.errstate(all="ignore")
def _space_variables(settings: Settings, digests: dict[str, str]) -> dict[str, Any]:
    """The variables that say which space the settings define. Adds a mesh file to `digests`."""
    if region := settings.region:
        volume = region.volume()
        return {
            "region": describe_region(region),
            "range_min": region.lower,
            "range_max": region.upper,
            "step": settings.step,
            "prior_volume": volume if 0 < volume < math.inf else math.nan,
        }
    assert settings.mesh
    nodes = settings.mesh.allowed_nodes(digests)
    return {"region": f"a mesh of {nodes:.0f} nodes", "mesh_nodes": nodes}
