"""The space to integrate over, from the runs' settings, and its map onto the unit cube."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mevid.estimators.common.region import Region
from mevid.model.runs import Runs
from mevid.readers.odatse import settings as settings_file
from mevid.readers.odatse.found import describe_region
from mevid.readers.odatse.settings import Settings
from mevid.support import limits
from mevid.support.arrays import Array
from mevid.support.errors import MevidError
from mevid.support.spelling import argument, step
from mevid.support.text import listing, numbered_names


def load_settings(runs: Runs, path: str | None) -> Settings:
    """From the file at `path`, or else from the text that the archive holds."""
    if path is not None:
        settings = settings_file.read(Path(path))
    elif text := next(filter(None, runs.optional("input_text")), ""):
        settings = settings_file.parse(text.encode(), Path("the archived settings"))
    else:
        raise MevidError(
            "the runs have no settings, which give the ranges to integrate over. Either none were "
            "beside them, or ingest warned that they did not fit the logs. Name their input.toml "
            f"with {argument('input')}."
        )
    if settings is None:
        raise MevidError(f"{path}: is not ODAT-SE's settings: it has no [algorithm] table.")
    return settings


@dataclass(frozen=True)
class Space:
    """A parameter whose range is a single value is fixed, and is no axis of the cube."""

    region: Region
    labels: tuple[str, ...]

    @classmethod
    def of(cls, runs: Runs, settings: Settings) -> Space:
        """Raises if the settings are not the runs', or give nothing that can be integrated."""
        region = settings.region
        if region is None or "mesh_nodes" in runs:
            raise MevidError(
                f"the runs are on a mesh (mesh_path or use_grid), and {step('integrate')} needs "
                "continuous ranges. Run ODAT-SE with min_list and max_list instead."
            )
        default = numbered_names(len(region.lower))
        labels = runs.optional("parameter").tolist() or settings.labels or default
        space = cls(region, tuple(labels))
        space._check_is_that_of(runs, settings)
        space._check_can_be_integrated(settings)
        return space

    def _check_is_that_of(self, runs: Runs, settings: Settings) -> None:
        if len(self.labels) != len(self.region.lower):
            raise MevidError(
                f"{settings.path}: has ranges for {len(self.region.lower)} parameters, and the "
                f"runs have {len(self.labels)}. Name their own settings with {argument('input')}."
            )
        for known in {*runs.optional("region"), *runs.arrays.get("integration_region", ())}:
            if known not in ("", self.description):
                raise MevidError(
                    f"{settings.path}: has the ranges {self.description}, and the runs have "
                    f"{known}, so it is another model. Name the runs' own settings with "
                    f"{argument('input')}."
                )

    def _check_can_be_integrated(self, settings: Settings) -> None:
        width = self.region.upper - self.region.lower
        if not (np.isfinite(width).all() and (width >= 0).all() and width.any()):
            raise MevidError(f"{settings.path}: min_list and max_list enclose no finite volume.")
        if self._is_free.sum() > limits.INTEGRATED_PARAMETERS:
            raise MevidError(
                f"{settings.path}: has {self._is_free.sum()} parameters, and {step('integrate')} "
                f"is limited to {limits.INTEGRATED_PARAMETERS}."
            )
        is_held = (settings.step == 0) & self._is_free
        if settings.chosen_start and is_held.any():
            raise MevidError(
                f"{settings.path}: holds {listing(np.array(self.labels)[is_held])} at the start, "
                "by a step of 0. Move a fixed value into the solver, or give it equal ends in "
                "min_list and max_list."
            )
        if not self.log_allowed_share > -math.inf:
            raise MevidError(
                f"{settings.path}: the volume that its constraints leave is too small or too "
                "intricate to be measured."
            )

    @property
    def description(self) -> str:
        return describe_region(self.region)

    @cached_property
    def _is_free(self) -> Array:
        return np.asarray(self.region.upper > self.region.lower)

    @property
    def free_labels(self) -> list[str]:
        return [label for label, free in zip(self.labels, self._is_free, strict=True) if free]

    @cached_property
    def _width(self) -> Array:
        return np.asarray((self.region.upper - self.region.lower)[self._is_free])

    @property
    def ranges(self) -> Array:
        """A row for each axis: its two ends, and whether it is periodic."""
        region = self.region
        rows: Array = np.column_stack([region.lower, region.upper, region.periodic])
        return rows[self._is_free]

    @cached_property
    def cube(self) -> Region:
        region, axes = self.region, len(self._width)
        matrix = region.matrix[:, self._is_free] * self._width
        offset = region.offset + region.matrix @ region.lower
        return Region(np.zeros(axes), np.ones(axes), region.periodic[self._is_free], matrix, offset)

    @property
    def log_allowed_share(self) -> float:
        with np.errstate(divide="ignore"):
            return float(np.log(self.cube.volume()))

    def to_cube(self, positions: Array) -> Array:
        return np.asarray((positions - self.region.lower)[:, self._is_free] / self._width)

    def from_cube(self, points: Array) -> Array:
        positions = np.tile(self.region.lower, (len(points), 1))
        positions[:, self._is_free] += points * self._width
        return np.asarray(np.minimum(positions, self.region.upper))
