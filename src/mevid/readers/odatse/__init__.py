"""A whole ODAT-SE run folder: its settings, its fx.txt and the logs of every rank."""

from mevid.readers.odatse.folder import read
from mevid.readers.odatse.locate import has_logs

__all__ = ["has_logs", "read"]
