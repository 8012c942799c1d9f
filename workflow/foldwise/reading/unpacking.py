"""Open a file, whatever it is called, and refuse one that is too large to hold."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal

from foldwise.errors import InputError
from foldwise.reading.cells import quoted

MAX_BYTES = 2_000_000_000
MAX_CELLS = 250_000_000
MAX_COLUMNS = 50_000

Format = Literal["text", "workbook", "parquet"]

_STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table has about {rows:,} rows and {columns:,} columns, and the limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Use a part of it."
        )


def _check_size(size: float) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"it holds about {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. "
            "Use a sample of its rows."
        )


def unpack(path: Path) -> tuple[Format, bytes]:
    """The table's format, by its first bytes, and its contents."""
    try:
        _check_size(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be opened ({error.strerror}). Check the path.") from None
    try:
        return _unwrap(data)
    except _DAMAGE:
        raise InputError(
            "the archive is damaged or encrypted. Unpack it, or pack it anew."
        ) from None


def _unwrap(data: bytes, layers: int = 3) -> tuple[Format, bytes]:
    if not data:
        raise InputError("the file is empty. Export the table again.")
    if not layers:
        raise InputError("it holds archives within archives. Unpack it, and give the table.")
    for magic, codec in _STREAMS.items():
        if data.startswith(magic):
            return _unwrap(_inflate(codec, data), layers - 1)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
            if _WORKBOOK_PARTS & set(archive.namelist()):
                return "workbook", data
            member = _only_table(archive)
            with archive.open(member) as stream:
                return _unwrap(stream.read(member.file_size), layers - 1)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook", data
    return "parquet" if data.startswith(b"PAR1\x15") else "text", data


def _inflate(codec: Any, data: bytes) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    stream: IO[bytes]
    with codec.open(packed) as stream:
        while block := stream.read(2**26):
            unpacked.write(block)
            # The ratio so far foretells the size, long before the memory is taken.
            _check_size(unpacked.tell() * len(data) / packed.tell())
    return unpacked.getvalue()


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = [member for member in archive.infolist() if not _is_clutter(member)]
    tables = [member for member in files if not _is_documentation(member)] or files
    if len(tables) != 1:
        held = quoted(member.filename for member in tables) or "no file"
        raise InputError(f"the archive holds {held}. Unpack it, and give the one table to read.")
    return tables[0]


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return member.is_dir() or "__MACOSX" in parts or any(name[0] == "." for name in parts[-1:])


def _is_documentation(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename.lower())
    prose = path.suffix in {".md", ".pdf", ".names", ".html", ".doc", ".docx"}
    return prose or path.stem in {"readme", "license", "licence"}
