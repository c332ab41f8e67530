"""A whole ODAT-SE run folder: its settings, its fx.txt and the logs of every rank."""

from mevid.readers.odatse.folder import read

__all__ = ["read"]
