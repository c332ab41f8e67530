"""The versions that an archive records."""

__version__ = "0.2.0"

FORMAT_VERSION = 2
"""Raised, with a migration, when older releases could no longer read a new archive."""

REDUCTION_VERSION = 2
"""Raised when `ingest` would reduce the same source to other variables."""

ESTIMATOR_VERSION = 2
"""Raised when `compute` would derive other refined numbers from the same archive."""
