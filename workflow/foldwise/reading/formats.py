"""Tell a file's format by its first bytes, and read those that hold typed columns."""

import html
import io
import json
import re
from collections.abc import Callable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.errors import InputError
from foldwise.reading.unpacking import check_shape, check_size

WORKBOOK = "a workbook"
NOTE = "foldwise_note"  # in a fetched table's `attrs`: what its source left out
SIGNATURES = {
    WORKBOOK: rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1\x15",
    "Feather": rb"ARROW1\0|FEA1",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "ARFF": rb"(?i)\s*(%[^\n]*\n\s*)*@relation\s",
    "JSON": rb'\s*(\[\s*)?\{\s*"',
    "a web page or XML": rb"(?i)\s*<(!doctype|html|head|body|meta|table|\?xml|!--)",
    "a Git LFS pointer, which `git lfs pull` replaces": rb"version https://git-lfs",
    "an archive in an archive": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ",
    "a tar, 7z, RAR or Zstandard archive": rb"(?s).{257}ustar|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
    "an SPSS file": rb"\$FL[23]@",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*",
    "an R data file": rb"RD[XA][23]\n|X\n\0\0\0",
    "a MATLAB file": rb"MATLAB \d\.\d MAT",
    "an HDF5 or NetCDF file": rb"\x89HDF|CDF[\x01\x02]",
    "an SQLite database": rb"SQLite format 3",
    "a NumPy file": rb"\x93NUMPY",
    "a pickle": rb"\x80[\x02-\x05][\x95c(\]}]",
    "an ORC or Avro file": rb"ORC[^ -~\t\r\n]|Obj\x01",
    "a PDF": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
}


def format_of(data: bytes) -> str | None:
    """None for anything else, which is taken to be delimited text."""
    head = data[:100_000].removeprefix(b"\xef\xbb\xbf")
    return next((name for name, start in SIGNATURES.items() if re.match(start, head)), None)


def read_typed(name: str, data: bytes) -> pd.DataFrame:
    if name not in _READERS:
        raise InputError(f"it is {name}. Give the table as CSV, Excel or Parquet.")
    try:
        frame = _READERS[name](data)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = " ".join(str(error).split())[:100].rstrip(".") or type(error).__name__
        raise InputError(
            f"the {name} file is damaged, or cannot be read ({cause}). Export it again, or as CSV."
        ) from None
    check_shape(*frame.shape)
    return frame


def _parquet(data: bytes) -> pd.DataFrame:
    """Text is first read as a dictionary, since a small file can repeat a long cell without end."""
    from pyarrow.parquet import ParquetFile

    about = ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
    schema, groups = about.schema_arrow, map(about.metadata.row_group, range(about.num_row_groups))
    check_shape(about.metadata.num_rows, about.metadata.num_columns)
    parts = [group.column(at) for group in groups for at in range(group.num_columns)]
    check_size(sum(max(part.total_uncompressed_size, part.num_values * 8) for part in parts))
    texts = [one.name for one in schema if re.fullmatch(r"(large_)?(string|binary)", str(one.type))]
    table = ParquetFile(
        pa.BufferReader(data), coerce_int96_timestamp_unit="us", read_dictionary=texts
    ).read()
    packed = (
        chunk for one in table.columns if pa.types.is_dictionary(one.type) for chunk in one.chunks
    )
    check_size(
        sum(
            pc.sum(pc.binary_length(one.dictionary).take(one.indices)).as_py() or 0
            for one in packed
        )
    )
    return _from_arrow(table.cast(schema))


def _from_arrow(table: pa.Table) -> pd.DataFrame:
    """The notes that pandas left say which columns were categories, and may name unknown types."""
    table.validate(full=True)
    notes = table.schema.pandas_metadata or {}
    attrs = json.loads((table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    if notes:
        known = re.sub(
            r'"numpy_type": "db(date|time|json)"', '"numpy_type": "object"', json.dumps(notes)
        )
        table = table.replace_schema_metadata({"pandas": known})
    frame = table.to_pandas()
    frame.attrs = {NOTE: str(attrs[NOTE])} if NOTE in attrs else {}
    categories = [
        one["name"] for one in notes.get("columns", []) if one["pandas_type"] == "categorical"
    ]
    return (
        frame.astype({name: "category" for name in categories if name in frame})
        if categories
        else frame
    )


def _feather(data: bytes) -> pd.DataFrame:
    from pyarrow import feather

    return _from_arrow(feather.read_table(pa.BufferReader(data)))


def _stata(data: bytes) -> pd.DataFrame:
    """A number with a label for a few codes, such as 9 for refused, is typed as in a text file."""
    frame = pd.read_stata(io.BytesIO(data))
    coded = [
        name
        for name in frame.select_dtypes("category")
        if frame[name].cat.categories.dtype == object
    ]
    return frame.astype(dict.fromkeys(coded, object))


def _arff(data: bytes) -> pd.DataFrame:
    """SciPy takes only ASCII, and gives a label as bytes with its quotes."""
    from scipy.io import arff

    text = (
        data.decode("utf-8-sig", "replace")
        .replace("&", "&amp;")
        .encode("ascii", "xmlcharrefreplace")
    )
    frame = pd.DataFrame(arff.loadarff(io.StringIO(text.decode()))[0])
    for name in frame.select_dtypes(object):
        labels = frame[name].map(lambda label: html.unescape(label.decode().strip("'\"")))
        frame[name] = labels.mask(labels == "?").astype("category")
    return frame.rename(columns=lambda name: html.unescape(name.strip("'\"")))


def _json(data: bytes) -> pd.DataFrame:
    """Records, in a list or one to a line, or any other layout that pandas writes."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    if re.match(rb"[^\n]*\}\s*\n\s*\{", data) and not data.lstrip().startswith(b"["):
        data = b"[%b]" % b",".join(line for line in data.splitlines() if line.strip())
    content = json.loads(data)
    if isinstance(content, dict):
        if content.keys() >= {"columns", "data"}:
            return pd.DataFrame(content["data"], columns=content["columns"], dtype=object)
        records = [
            one
            for one in content.values()
            if isinstance(one, list) and one and isinstance(one[0], dict)
        ]
        if len(records) != 1 and all(isinstance(one, list | dict) for one in content.values()):
            frame = pd.DataFrame(content, dtype=object)
            return (frame.T if all(map(str.isdigit, content)) else frame).reset_index(drop=True)
        content = records[0] if len(records) == 1 else [content]
    return pd.json_normalize(content)


_READERS: dict[str, Callable[[bytes], pd.DataFrame]] = {
    "Parquet": _parquet,
    "Feather": _feather,
    "Stata": _stata,
    "ARFF": _arff,
    "JSON": _json,
}
