"""`--from-list`: more paths than a command line holds."""

import codecs
import os
import sys
from pathlib import Path

from mevid.support.errors import os_errors


def listed_paths(name: str | None) -> list[str]:
    if name is None:
        return []
    with os_errors(name, "read the list"):
        content = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    lines = content.removeprefix(codecs.BOM_UTF8).splitlines()
    return [os.fsdecode(line.strip()) for line in lines if line.strip()]
