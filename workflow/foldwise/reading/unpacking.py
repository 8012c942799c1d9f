"""Open a file, whatever it is called, and refuse one that is too large to hold."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from foldwise.errors import InputError
from foldwise.reading.cells import quoted

MAX_BYTES = 2_000_000_000
MAX_CELLS = 250_000_000
MAX_COLUMNS = 50_000

_STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
_CLUTTER = r"(.*/)?(\.[^/]*)?|__MACOSX/.*"
_PROSE = r"(?i).*\.(md|pdf|names|html|docx?)|(.*/)?(readme|licen[cs]e)(\.\w+)?"


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table has about {rows:,} rows and {columns:,} columns, and the limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Use a part of it."
        )


def check_size(size: float) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"it holds about {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. "
            "Use a sample of its rows."
        )


def unpack(path: Path) -> tuple[bytes, str]:
    """The contents, out of any one archive, and the hash of the file as it was read."""
    try:
        check_size(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be opened ({error.strerror}). Check the path.") from None
    try:
        return _unpacked(data), hashlib.sha256(data).hexdigest()
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            "the archive is damaged or encrypted. Unpack it, or pack it anew."
        ) from None


def _unpacked(data: bytes) -> bytes:
    packed, blocks = io.BytesIO(data), []
    for codec in (codec for magic, codec in _STREAMS.items() if data.startswith(magic)):
        with codec.open(packed) as stream:
            while block := stream.read(2**26):
                blocks.append(block)
                # The ratio so far foretells the size, long before the memory is taken.
                check_size(stream.tell() * len(data) / packed.tell())
        return b"".join(blocks)
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return data
    with zipfile.ZipFile(packed) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        if _WORKBOOK_PARTS & set(names := archive.namelist()):
            return data
        if "word/document.xml" in names:
            raise InputError("it is a Word document. Give the table as CSV, Excel or Parquet.")
        files = [name for name in names if not re.fullmatch(_CLUTTER, name)]
        if len(tables := [name for name in files if not re.fullmatch(_PROSE, name)] or files) != 1:
            held = quoted(tables) or "no file"
            raise InputError(
                f"the archive holds {held}. Unpack it, and give the one table to read."
            )
        return archive.read(tables[0])
