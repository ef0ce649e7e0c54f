"""Writing files: outputs that are whole or absent, and private temporary ones."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from synthcheck.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if the block succeeds."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file() and not target.is_dir():
            yield target  # A pipe or a device, which must not be replaced.
            return
        target = target.resolve()
        draft = target.with_name(f".synthcheck-{secrets.token_hex(6)}{target.suffix}")
        try:
            draft.touch(target.stat().st_mode & 0o777 if target.is_file() else 0o666, False)
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="synthcheck-", ignore_cleanup_errors=True)


def scratch_folder() -> Path:
    """Give this process's private folder inside TMPDIR, which is removed when the process ends."""
    return Path(_folder().name)
