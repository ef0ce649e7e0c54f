"""Writing files: outputs that are whole or absent, and private temporary ones."""

import os
import secrets
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import IO

from synthcheck.errors import InputError

PathLike = str | os.PathLike[str]
OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if the block succeeds."""
    target = Path(path)
    try:
        if target.is_file() and (descriptor := _descriptor(target)) is not None:
            with tempfile.NamedTemporaryFile(suffix=target.suffix) as written:
                yield Path(written.name)
                sys.stdout.flush()
                with open(descriptor, "wb", closefd=False) as stream:
                    shutil.copyfileobj(written, stream)
            return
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


def _descriptor(path: Path) -> int | None:
    """Give the open descriptor that a path stands for, as `/dev/stdout` does after `>> log`."""
    if path.name.isdigit() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
    return None


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_all(file: IO[bytes], data: bytes) -> None:
    """Write to an unbuffered file. One write may be partial, and then the next one raises."""
    view = memoryview(data)
    while view:
        view = view[os.write(file.fileno(), view) :]


class Scratch:
    """Temporary files that last until `close`, or until nothing refers to this object.

    On Linux they have no name in any folder, so not even a killed process leaves them behind.
    """

    def __init__(self) -> None:
        self._files: list[IO[bytes]] = []
        weakref.finalize(self, _close_all, self._files)
        if (call := _CALL.get()) is not None:
            call.callback(self.close)

    def file(self) -> Path:
        """Make an empty private file, and give a path by which this process can open it."""
        unnamed = OPEN_FILES.is_dir()
        file = (tempfile.TemporaryFile if unnamed else tempfile.NamedTemporaryFile)()
        self._files.append(file)
        return OPEN_FILES / str(file.fileno()) if unnamed else Path(file.name)

    def close(self) -> None:
        """Delete the files. Their paths must not be used again."""
        _close_all(self._files)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Own what `scratch_file` makes within the block, and delete it if the block fails."""
        token = _SCRATCH.set(self)
        try:
            yield
        except BaseException:
            self.close()
            raise
        finally:
            _SCRATCH.reset(token)


def _close_all(files: list[IO[bytes]]) -> None:
    while files:
        files.pop().close()


_SCRATCH: ContextVar[Scratch] = ContextVar("scratch")
_CALL: ContextVar[ExitStack | None] = ContextVar("call", default=None)
_UNOWNED = Scratch()


@contextmanager
def scratch_scope() -> Iterator[None]:
    """Close every `Scratch` that is made within the block, however the block ends."""
    with ExitStack() as call:
        call.callback(_CALL.reset, _CALL.set(call))
        yield


def scratch_file() -> Path:
    """Make an empty private file, which belongs to the `Scratch` that is collecting."""
    return _SCRATCH.get(_UNOWNED).file()


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="synthcheck-", ignore_cleanup_errors=True)


def scratch_folder() -> Path:
    """Give this process's private folder inside TMPDIR, which is removed when the process ends."""
    return Path(_folder().name)
