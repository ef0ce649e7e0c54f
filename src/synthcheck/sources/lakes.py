"""Table formats, whose folders hold more files than the table has: only their log says which."""

import re
from collections.abc import Iterable

import polars as pl

from synthcheck.errors import InputError
from synthcheck.sources.formats.columnar import typed_scan
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.locations import Location, Remote, remote_problem

DELTA = "Delta"
SIGNS = {
    DELTA: (r"_delta_log", None),
    "Hudi": (r"\.hoodie", None),
    "Iceberg": (r"metadata", r"v?\d+(-[-0-9a-f]{36})?(\.gz)?\.metadata\.json(\.gz)?"),
    "Paimon": (r"schema", r"schema-\d+"),
    "Lance": (r"_versions", r".*\.manifest"),
    "DuckLake": (r"ducklake-[-0-9a-f]{36}.*\.parquet", None),
    "Hive ACID": (r"(delete_)?delta_\d{7}_\d{7}(_v?\d+)*|base_\d{7}(_v\d+)?", None),
}
"""The name of an entry that gives each format away, and of one that must be inside that entry."""


def table_format(folder: Location) -> str | None:
    """Name the format of the table whose folder this is, if it has one."""
    entries: list[Location] = list(folder.iterdir()) if folder.is_dir() else []
    for name, (outer, inner) in SIGNS.items():
        for entry in _named(entries, outer):
            if inner is None or (entry.is_dir() and _named(entry.iterdir(), inner)):
                return name
    return None


def _named(entries: Iterable[Location], pattern: str) -> list[Location]:
    matches = re.compile(pattern).fullmatch
    return [entry for entry in entries if matches(entry.name)]


def refuse_as_parts(folder: Location) -> None:
    """Stop the files in this folder from being stacked, if they belong to a table format."""
    found = table_format(folder)
    if found == DELTA:
        raise InputError(
            f"{folder} is a Delta table, whose files also hold deleted rows. Pass that folder "
            "itself, not a part of it or a pattern."
        )
    if found:
        raise InputError(
            f"{folder} is a table in the {found} format, which synthcheck does not read. Its files "
            "may hold deleted rows. Load it with its own reader and pass the frame, or export it "
            "as Parquet."
        )


def scan_delta(folder: Location) -> Scan:
    """Open the current version of a Delta table. The scan stays at that version."""
    try:
        from deltalake.exceptions import DeltaError, DeltaProtocolError
    except ImportError:
        raise InputError(
            f"{folder} is a Delta table. To read it, install the extra: "
            "pip install 'synthcheck[sql]'."
        ) from None
    if isinstance(folder, Remote) and not folder.is_plain:
        raise InputError(
            f"{folder} is a Delta table, which takes its credentials and options from the "
            "environment. Leave them out of the URL."
        )
    frame = pl.scan_delta(str(folder if isinstance(folder, Remote) else folder.resolve()))
    try:
        names = frame.collect_schema().names()
    except (DeltaError, pl.exceptions.ComputeError) as error:
        message = str(error)
        if isinstance(error, DeltaProtocolError) or "requires reader" in message:
            needs = re.search(r"column mapping|\[['\w, -]+\]", message)
            problem = (
                f"it uses a feature that Polars lacks{f' ({needs[0]})' if needs else ''}. Load it "
                "with Spark and pass the frame, or export it as Parquet."
            )
        else:
            problem = "its _delta_log is empty, incomplete or corrupt."
            if isinstance(folder, Remote):
                problem = remote_problem(message.lower()) or problem
        raise InputError(f"Cannot read the Delta table {folder}: {problem}") from None
    return typed_scan(frame, names, folder)
