"""How the command ends. Status 1 means only that the data failed, so every mishap gives 2."""

import io
import os
import re
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from synthcheck.errors import InputError, SynthcheckError
from synthcheck.wording import printable

PASSED, FAILED, COULD_NOT_RUN = 0, 1, 2
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def _interrupt(*_: object) -> NoReturn:
    """Unwind, so that temporary files are removed, and let no second signal cut that short."""
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def _give_up(reason: str) -> NoReturn:
    print(f"synthcheck: {printable(reason)}", file=sys.stderr)
    sys.exit(COULD_NOT_RUN)


@contextmanager
def guarded() -> Iterator[None]:
    """Turn errors and interrupts into one line on standard error, and status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    handlers = {number: signal.signal(number, _interrupt) for number in STOP_SIGNALS}
    try:
        yield
    except SystemExit:
        raise
    except click.ClickException as error:
        error.show(shown := io.StringIO())
        # A stray argument is quoted, and may be a URL with a password.
        sys.stderr.write(re.sub(r"(?<=://).*[^)\n]", "...", shown.getvalue()))
        sys.exit(COULD_NOT_RUN)
    except click.Abort, KeyboardInterrupt:
        _give_up("interrupted. No file was left half written.")
    except SynthcheckError as error:
        _give_up(str(error))
    except MemoryError:
        _give_up("out of memory. Set a limit, such as --memory 1GB, to stream the files.")
    except BaseException as error:  # A panic in Polars is not an Exception.
        # A library's message may quote a cell, so only the place is shown.
        traceback.print_tb(error.__traceback__)
        _give_up(f"stopped by {type(error).__name__}. This is a bug; please report it.")
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """Print within this block. A reader that stops early, as `head` does, changes no status."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from None
