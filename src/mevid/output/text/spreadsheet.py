"""Users' text in a cell of CSV."""

from mevid.support.text import printable


def quoted(cell: str) -> str:
    """Such that a spreadsheet shows the text instead of running it."""
    guard = "'" * cell.lstrip().startswith(("=", "+", "-", "@"))
    return '"' + (guard + printable(cell)).replace('"', '""') + '"'
