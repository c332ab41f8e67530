"""The one piece of table reading that every text reader shares."""

from mevid.readers.table.headings import plain_name
from mevid.readers.table.layout import Layout
from mevid.readers.table.rows import Chunk, Table
from mevid.readers.table.text_file import TextFile

__all__ = ["Chunk", "Layout", "Table", "TextFile", "plain_name"]
