"""The one piece of table reading that every text reader shares."""

from mevid.readers.table.cells import Chunk
from mevid.readers.table.headings import plain_name
from mevid.readers.table.layout import Layout
from mevid.readers.table.rows import Table, parse_ahead
from mevid.readers.table.text_file import TextFile

__all__ = ["Chunk", "Layout", "Table", "TextFile", "parse_ahead", "plain_name"]
