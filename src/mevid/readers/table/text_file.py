"""A file as blocks of whole lines, read once and hashed on the way."""

import bz2
import codecs
import hashlib
import lzma
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np
from isal import igzip, isal_zlib

from mevid.support import limits
from mevid.support.errors import MevidError, OperatingSystemError
from mevid.support.threads import Workers

_HEAD_BYTES = 1 << 18
_BLOCK_BYTES = limits.LINE_BYTES
_RETURN, _NEWLINE = b"\r\n"
# numpy.loadtxt, and so odatse_plt_model_evidence, opens these by their extension.
_DECOMPRESSORS: dict[str, Callable[[str], Any]] = {
    "gz": igzip.open,  # It unpacks twice as fast as the standard library does.
    "bz2": bz2.open,
    "xz": lzma.open,
}
_NOT_TEXT = {
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "text in the UTF-16 encoding. Save it as UTF-8",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8"): "a picture, not a sampler's output",
    (b"%PDF", b"%!PS"): "a picture or document (PDF or PostScript), not a sampler's output",
    (b"<?xml", b"<svg"): "an XML document or SVG picture, not a sampler's output",
    (b"CDF\x01", b"CDF\x02", b"CDF\x05"): "a netCDF file, not a sampler's output",
    (b"\x89HDF",): "a netCDF or HDF5 file, not text",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a spreadsheet or ZIP file. Save the table as CSV",
    (b"\x1f\x8b",): "compressed with gzip. End its name in .gz, or unpack it",
}
_SIGNATURES = tuple(signature for signatures in _NOT_TEXT for signature in signatures)


class TextFile:
    """`head` is read at once, to tell what the file is. Pipes work, since nothing is read twice."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._chunks = _chunks(path)
        self.head = next(self._chunks)
        self.is_small = len(self.head) < _HEAD_BYTES
        """Whether `head` is the whole file."""
        self._digest = None if self.is_small else hashlib.sha256(self.head)
        self._opening: bytes | None = None

    def close(self) -> None:
        self._chunks.close()

    def _rest(self) -> Iterator[bytes]:
        for chunk in self._chunks:
            assert self._digest
            self._digest.update(chunk)
            yield chunk

    def sha256(self) -> str:
        """The digest of the whole content, reading whatever is left of it."""
        for _ in self._rest():
            pass
        return (self._digest or hashlib.sha256(self.head)).hexdigest()

    def opening(self) -> bytes:
        """`head` as `plain_text`."""
        if self._opening is None:
            self._refuse_other_content()
            self._opening = plain_text(self.head)
        return self._opening

    def _refuse_other_content(self) -> None:
        if self.head.startswith(_SIGNATURES):
            sort = next(sort for starts, sort in _NOT_TEXT.items() if self.head.startswith(starts))
            raise MevidError(f"{self.path}: this is {sort}.")

    def blocks(self, workers: Workers) -> Iterator[bytes]:
        """Whole lines, a few MiB at a time. Only the last block can lack a final line end."""
        rest, after_return = self.opening(), self.head.endswith(b"\r")
        for chunk in self._rest():
            workers.advance(len(chunk))
            text = _plain_line_ends(chunk.removeprefix(b"\n") if after_return else chunk)
            after_return = chunk.endswith(b"\r")
            end = text.rfind(b"\n") + 1
            unfinished = len(rest) - rest.rfind(b"\n") - 1
            if unfinished + (text.find(b"\n") if end else len(text)) > limits.LINE_BYTES:
                raise MevidError(
                    f"{self.path}: has a line longer than the limit of "
                    f"{limits.LINE_BYTES >> 20} MiB, so it is not a sampler's table."
                )
            if end:
                yield rest + memoryview(text)[:end]
                rest = b""
            rest += text[end:]
        if rest:
            yield rest


def _chunks(path: str) -> Generator[bytes]:
    """The head, and then the rest. A small file is closed before its head is yielded."""
    try:
        decompress = _DECOMPRESSORS.get(path.rpartition(".")[2])
        with decompress(path) if decompress else open(path, "rb", buffering=0) as file:
            head = b""
            # A pipe can give less than was asked for.
            while len(head) < _HEAD_BYTES and (more := file.read(_HEAD_BYTES - len(head))):
                head += more
            if len(head) == _HEAD_BYTES:
                yield head
                yield from iter(lambda: file.read(_BLOCK_BYTES), b"")
                return
    except FileNotFoundError:
        raise OperatingSystemError(f"{path}: no such file or folder. Check the path.") from None
    except (OSError, EOFError, ValueError, isal_zlib.error, lzma.LZMAError) as error:  # type: ignore[misc]
        reason = getattr(error, "strerror", None) or error
        raise OperatingSystemError(f"{path}: cannot read it: {reason}.") from error
    yield head


def plain_text(content: bytes) -> bytes:
    """Without a byte-order mark, and with plain line ends."""
    return _plain_line_ends(content.removeprefix(codecs.BOM_UTF8))


def _plain_line_ends(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    # Replacing one byte is many times faster than replacing two.
    codes = np.frombuffer(text, np.uint8)
    if not text.endswith(b"\r") and not ((codes[:-1] == _RETURN) > (codes[1:] == _NEWLINE)).any():
        return text.replace(b"\r", b"")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
