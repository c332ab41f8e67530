"""Sizes past which input is refused. Each lies far above real use."""

from mevid.support.errors import MevidError

LINE_BYTES = 4 << 20
COLUMNS = 100_000
TITLE_LINES = 1_000
SETTINGS_BYTES = 4 << 20
DATASET_BYTES = 16 << 30
# Compression could let a tiny file declare arrays that fill the memory.
EXPANSION = 1_000
EXPANSION_FREE_BYTES = 256 << 20
# Runs are padded to the longest, so one long run could make many short ones fill the memory.
PADDING = 10
PADDING_FREE_BYTES = 32 << 20
# `integrate` keeps every point, and a step of its search grows as the parameters squared.
EVALUATIONS = 5_000_000
INTEGRATED_PARAMETERS = 100
# The time of a chain's evidence grows with the cube of its parameters.
CHAIN_PARAMETERS = 1_000
# The time of a power posterior's evidence grows with the cube of its powers.
POWERS = 2_500


def check_declared_size(path: object, declared: int, on_disk: int) -> None:
    """Refuse a netCDF or HDF5 file whose arrays would be unreasonably large in memory."""
    limit = min(DATASET_BYTES, max(EXPANSION_FREE_BYTES, EXPANSION * on_disk))
    if declared > limit:
        raise MevidError(
            f"{path}: declares {declared / 2**30:,.1f} GiB of arrays, too large for the limit of "
            f"{limit / 2**30:.3g} GiB on a file of its size. It is damaged, or must be split."
        )
