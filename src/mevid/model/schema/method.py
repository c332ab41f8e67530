"""The estimators, as archives number them."""

from enum import IntEnum


class Method(IntEnum):
    """The estimators that can give the refined evidence."""

    NONE = 0
    LADDER = 1
    RECYCLED = 2
    RECYCLED_WITH_SURFACE = 3
    GAUSSIAN_PEAK_SURFACE = 4
    ANCHORED_LADDER = 5
    MESH_SUM = 6
    SMC = 7
    HARMONIC_MEAN = 8
    GELFAND_DEY = 9
    INTEGRATION = 10
    BRIDGE = 11
    STEPPING_STONES = 12
    MBAR = 13
    NESTED_SAMPLING = 14

    @property
    def label(self) -> str:
        return self.name.lower()
