"""What a file's first bytes say that it is."""

import re

from synthcheck.sources.locations import Location

PARQUET = "a Parquet file"
ARROW = "an Arrow file"
ZIP = "a zip archive or a workbook"
SIGNATURES = {
    rb"PAR1[\0-\x1f]": PARQUET,
    rb"ARROW1\0\0|\xff\xff\xff\xff..\0\0": ARROW,
    rb"PK\x03\x04": ZIP,
    rb"PARE[\0-\x1f]|PARE..\0\0": "an encrypted Parquet file",
    rb"FEA1": "a Feather file of version 1",
    rb"ORC[\0-\x1f]": "an ORC file",
    rb"Obj\x01": "an Avro file",
    rb"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook",
    rb"SQLite format 3\0": "a SQLite database",
    rb".{8}DUCK.\0": "a DuckDB database",
    rb"\x89HDF": "an HDF5 file",
    rb"\x80[\x02-\x05]": "a pickle",
    rb"\x1f\x8b": "compressed with gzip",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd",
    rb"version https://git-lfs": "a Git LFS pointer to the data",
    rb"(?i:\s*<(!doctype html|html))": "a web page",
}


def first_bytes(path: Location) -> bytes:
    """Give enough of a file to recognise it."""
    with path.open("rb") as file:
        return file.read(64)


def signature(start: bytes) -> str | None:
    """Describe a file that starts so, in words that follow "it is"."""
    return next((kind for sign, kind in SIGNATURES.items() if re.match(sign, start, re.S)), None)
