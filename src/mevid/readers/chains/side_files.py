"""The small files that samplers write beside a chain, and pickles, which mevid never opens."""

import os
import re
from pathlib import Path

from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Likeness, Objection
from mevid.readers.source import Source
from mevid.readers.table.text_file import plain_text
from mevid.support.errors import os_errors
from mevid.support.limits import SETTINGS_BYTES
from mevid.support.paths import uncompressed

_NO_SIDE_FILE = Objection(Likeness.NONE, "is no file that stands beside a chain")
_ENDINGS = (
    ".paramnames",
    ".ranges",
    ".properties.ini",
    ".updated.yaml",
    ".input.yaml",
    "log.param",
)
# The opcode PROTO, with the number of each protocol that begins with it.
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


def examine(source: Source, options: ReadOptions) -> Objection:
    if source.file and source.file.head.startswith(_PICKLES):
        return Objection(
            Likeness.CERTAIN,
            "this is a pickle, which mevid never opens, since loading one can run any code. Load "
            "it yourself, and give its arrays to `mevid.from_chain` or `mevid.from_arviz`",
        )
    if source.is_text and source.path.endswith(_ENDINGS):
        return Objection(
            Likeness.CERTAIN,
            "this describes a chain, and is read with it. Give only the chain's own files",
        )
    return _NO_SIDE_FILE


def roots_of(path: str) -> list[str]:
    """What ROOT can be, if the path is that of a chain: ROOT.txt, ROOT.1.txt or ROOT_1.txt."""
    folder, name = os.path.split(path)
    stem = re.sub(r"\.[A-Za-z]+$", "", uncompressed(name))
    unnumbered = re.sub(r"(^|[._])\d+$", "", stem)
    return [os.path.join(folder, root) for root in dict.fromkeys([stem, unnumbered])]


def read_side_file(path: str | Path) -> str | None:
    """Its text, as far as the limit on settings, or None if there is no such file."""
    if not os.path.isfile(path):
        return None
    with os_errors(path, "read it"), open(path, "rb", buffering=0) as file:
        return plain_text(file.read(SETTINGS_BYTES)).decode(errors="replace")
