"""The bytes and the lines of a file that may be compressed or in another encoding."""

import importlib
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from synthcheck.errors import InputError
from synthcheck.metadata.limits import LONGEST_LINE
from synthcheck.output import scratch_file, scratch_folder
from synthcheck.sources.locations import Location, Remote

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
COMPRESSIONS = (*_MODULES, ".zst", ".zip")
_UNKNOWN_TO_POLARS = (".bz2", ".xz", ".zip")
BLOCK = 1 << 20


def corrupt(label: object) -> InputError:
    """Describe a file that its reader gave up on."""
    return InputError(f"Cannot read {label}: it is cut short, corrupt or in another format.")


def empty_file(label: object) -> InputError:
    """Describe a file that has no rows at all."""
    return InputError(f"{label} is empty. It needs at least a header row.")


def undecodable(label: object, encoding: str | None = None) -> InputError:
    """Describe a file whose bytes are not text in the encoding."""
    return InputError(
        f"{label} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding "
        "with --encoding (encoding= in Python), such as cp1252 or utf-16."
    )


@contextmanager
def open_bytes(path: Location, copy: Path | None = None) -> Iterator[IO[bytes]]:
    """Open a file, or a `copy` of it, and decompress it if its name says so."""
    suffix = path.suffix.lower()
    if isinstance(path, Remote):
        copy = path.copy()
    with (copy or path).open("rb") as raw, ExitStack() as stack:
        if suffix not in COMPRESSIONS:
            yield raw
            return
        import lzma
        import zipfile
        import zlib

        try:
            yield stack.enter_context(_decompressed(raw, path))
        except EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile:
            raise corrupt(path) from None


def _decompressed(raw: IO[bytes], path: Location) -> IO[bytes]:
    suffix = path.suffix.lower()
    if suffix in _MODULES:
        return importlib.import_module(_MODULES[suffix]).open(raw)
    if suffix == ".zst":
        import pyarrow as pa

        return io.BufferedReader(pa.CompressedInputStream(raw, "zstd"))
    import zipfile

    archive = zipfile.ZipFile(raw)
    members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
    if len(members) != 1:
        raise InputError(f"{path} holds {len(members)} files, not one. Unpack it first.")
    try:
        return archive.open(members[0])
    except RuntimeError:
        raise InputError(f"{path} is encrypted or unusually packed. Unpack it first.") from None


@contextmanager
def open_text(path: Location, encoding: str | None) -> Iterator[IO[str]]:
    """Open a text file, with its line ends as they are."""
    with open_bytes(path) as raw:
        try:
            text = io.TextIOWrapper(raw, encoding or "utf-8", newline="")
        except LookupError:
            raise InputError(
                f"{encoding!r} is not a text encoding. Use a name such as cp1252 or utf-16."
            ) from None
        try:
            yield text
        except UnicodeError:
            raise undecodable(path, encoding) from None


def lines_of(text: IO[str], path: Location) -> Iterator[str]:
    """Give the lines after any byte order mark, without ever holding an overlong one."""
    number = 0
    while line := text.readline(LONGEST_LINE + 1):
        number += 1
        if len(line) > LONGEST_LINE:
            raise InputError(
                f"Line {number:,} of {path} is longer than the limit of {LONGEST_LINE:,} "
                "characters. Check that the file has one row on each line."
            )
        yield line.removeprefix("\ufeff") if number == 1 else line


def utf8_path(path: Location) -> Path:
    """Give a path that Polars accepts: a URL's download, or a symlink if the locale needs one."""
    if isinstance(path, Remote):
        return path.copy()
    path = path.absolute()
    if not any("\udc80" <= letter <= "\udcff" for letter in str(path)):
        return path
    link = Path(tempfile.mkdtemp(dir=scratch_folder()), f"file{path.suffix}")
    link.symlink_to(path)
    return link


def for_polars(path: Location, encoding: str | None) -> Path:
    """Give the text file itself if Polars can read its bytes, and otherwise a UTF-8 copy."""
    # A download has no suffix to show that it is compressed.
    unknown = COMPRESSIONS if isinstance(path, Remote) else _UNKNOWN_TO_POLARS
    if encoding is None and path.suffix.lower() not in unknown:
        return utf8_path(path)
    copy = scratch_file()
    with open_text(path, encoding) as text, copy.open("w", encoding="utf-8", newline="") as out:
        shutil.copyfileobj(text, out, BLOCK)
    return copy
