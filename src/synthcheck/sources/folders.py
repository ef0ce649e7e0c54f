"""What a folder or a glob holds: which files are data, and whether they make one table."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from synthcheck.errors import InputError
from synthcheck.output import Scratch
from synthcheck.sources.files import FileOptions, scan_file, split_name, table_name
from synthcheck.sources.lakes import refuse_as_parts, table_format
from synthcheck.sources.lazy import reading_from
from synthcheck.sources.locations import Location
from synthcheck.wording import quote

HIDDEN = (".", "_", "~$")
WILDCARD = re.compile(r"[*?[]")
_HEX = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}"
MACHINE_NAME = re.compile(
    rf"(run-.*)?part[-_.]([a-z]+-)*\d.*|[-_\d]*({_HEX})([-_.].*)?|\d{{6}}_\d+|\d{{8}}_\d{{6}}_\d.*",
    re.IGNORECASE,
)
"""What Spark, Hive, Glue, Athena, Dask and Arrow call a part, and nobody calls a table."""
NUMBERED = re.compile(r"(part|chunk|data)?[-_.]?\d+([-_.].*)?", re.IGNORECASE)
_COUNTER = re.compile(rf"{_HEX}|\d+", re.IGNORECASE)


def data_files(path: Location) -> list[Location]:
    """List the data files that a path, a folder or a glob stands for."""
    if path.is_dir():
        return [file for entry in _data_entries(path) for file in data_files(entry)]
    if path.exists():
        return [path]
    root = root_of(path)
    matches = sorted(_matches(root, path.parts[len(root.parts) :]), key=str)
    return list(dict.fromkeys(file for match in _data(matches) for file in data_files(match)))


def root_of(path: Location) -> Location:
    """Give a folder itself, and for a glob the folder above its first wildcard."""
    while WILDCARD.search(str(path)) and not path.is_dir() and path.parent != path:
        path = path.parent
    return path


def _matches(at: Location, patterns: Sequence[str]) -> Iterator[Location]:
    """Expand a glob. Like the reader of a folder, a wildcard passes over hidden entries."""
    if not patterns:
        yield from [at] if at.exists() else []
        return
    pattern, *rest = patterns
    if not WILDCARD.search(pattern):
        yield from _matches(at / pattern, rest)
        return
    if pattern == "**":
        yield from _matches(at, rest)
    for entry in at.iterdir() if at.is_dir() else ():
        if entry.name.startswith(HIDDEN) and not pattern.startswith(HIDDEN):
            continue
        if pattern == "**" and entry.is_dir():
            yield from _matches(entry, patterns)
        elif pattern != "**" and fnmatchcase(entry.name, pattern):
            yield from _matches(entry, rest)


def _data_entries(folder: Location) -> list[Location]:
    visible = (entry for entry in folder.iterdir() if not entry.name.startswith(HIDDEN))
    return _data(sorted(visible, key=lambda entry: entry.name))


def _data(entries: list[Location]) -> list[Location]:
    """Keep the folders and the data files. Parts may also be `.json`, or have no extension."""
    usual = {entry for entry in entries if table_name(entry)}
    if not usual:
        names = zip(entries, map(split_name, entries), strict=True)
        usual = {e for e, (stem, end) in names if end in ("", ".json") and _is_part(stem)}
    return [entry for entry in entries if entry in usual or entry.is_dir()]


def _is_part(name: str) -> bool:
    return bool(MACHINE_NAME.fullmatch(name))


def _holds_data(entry: Location) -> bool:
    if not entry.is_dir() or table_format(entry):
        return True
    return any(map(_holds_data, _data_entries(entry)))


def tables_in(folder: Location) -> dict[str, Location]:
    """Give the tables of a database folder: one for each data file or sub-folder."""
    tables: dict[str, Location] = {}
    for entry in filter(_holds_data, _data_entries(folder)):
        name = table_name(entry) or entry.name
        if tables.setdefault(name, entry) != entry:
            raise InputError(f"{tables[name]} and {entry} are both table {quote(name)}. Keep one.")
    return tables


def is_database_folder(path: Location, options: FileOptions) -> bool:
    """Tell a folder of tables from a file, a glob, and the parts or partitions of one table."""
    with reading_from(str(path)):
        if not path.is_dir() or table_format(path):
            return False
        entries = _data_entries(path)
        if any("=" not in e.name and _holds_data(e) for e in entries if e.is_dir()):
            return True
        return not _are_parts([entry for entry in entries if not entry.is_dir()], options)


def _are_parts(files: list[Location], options: FileOptions) -> bool:
    """Files are parts if a program named them so, or if they are numbered and share columns."""
    names = [split_name(file)[0] for file in files]
    by_program, numbered = all(map(_is_part, names)), all(map(NUMBERED.fullmatch, names))
    if len(files) < 2:
        return by_program or numbered or bool(re.search(r"\d-of-\d", names[0]))
    series = len({_COUNTER.sub("#", name) for name in names}) == 1 < len(set(names))
    if by_program and series:
        return True
    if not (by_program or numbered or series):
        return False
    likely = by_program or (numbered and series)
    try:
        first, last = (_columns(file, options) for file in (files[0], files[-1]))
    except InputError:  # It is raised again when the file is opened.
        return likely
    # Likely parts that differ in a column or two are still parts, of which one is at fault.
    return 2 * len(first & last) > len(first | last) if likely else first == last


def _columns(file: Location, options: FileOptions) -> set[str]:
    scratch = Scratch()
    try:
        with scratch.collecting(), reading_from(str(file)):
            # A location of its own, since a URL remembers its download.
            return set(scan_file(file.parent / file.name, options).names)
    finally:
        scratch.close()


def refuse_table_formats(files: Sequence[Location], root: Location) -> None:
    """Refuse files that a Delta, Iceberg or such table keeps, below `root` or just above it."""
    folders: dict[Location, None] = {}
    for folder in (file.parent for file in files):
        while len(folder.parts) > len(root.parts):
            folders[folder], folder = None, folder.parent
    for folder in (root, *folders):
        refuse_as_parts(folder)
    above = root.resolve() if isinstance(root, Path) else root
    while ("=" in above.name or above.name == "data") and above.parent != above:
        above = above.parent
        try:
            refuse_as_parts(above)
        except OSError:  # The user may see only the folder that they named.
            return
