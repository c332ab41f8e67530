"""The versions that an archive records."""

__version__ = "0.1.0"

FORMAT_VERSION = 1
"""Raised when older releases could no longer read a new archive."""

ESTIMATOR_VERSION = 1
"""Raised when `compute` would derive other refined numbers from the same archive."""
