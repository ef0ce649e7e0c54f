"""Versioned JSON, the one format in which results and reports are saved."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from synthcheck.errors import InputError
from synthcheck.output import PathLike

FORMAT_VERSION = 1


def dumps(content: Any) -> str:
    """Write strict JSON, in which NaN is null and every character is ASCII."""
    plain = msgspec.json.decode(msgspec.json.encode(content, enc_hook=str))
    return msgspec.json.format(json.dumps(plain, allow_nan=False), indent=2) + "\n"


def refuse_input(path: PathLike, inputs: Iterable[str]) -> None:
    """Stop an output from taking the place of an input, under whichever name."""
    if os.path.exists(path) and any(
        os.path.exists(file) and os.path.samefile(path, file) for file in inputs
    ):
        raise InputError(f"{path} is one of the inputs. Write the output to another file.")


def read_saved(path: PathLike, what: str) -> Any:
    """Read a saved file, and make sure that this release knows its format."""
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError, RecursionError:
        raise InputError(
            f"{path} is not JSON, so it is not a {what} saved by synthcheck."
        ) from None
    for item in content if isinstance(content, list) and content else [content]:
        version = item.get("format_version") if isinstance(item, dict) else None
        if not isinstance(version, int):
            raise InputError(
                f"{path} has no format_version, so it is not a {what} of synthcheck's."
            )
        if version > FORMAT_VERSION:
            raise InputError(f"{path} has format version {version}. Upgrade synthcheck to open it.")
    return content


def restore[T](content: Any, shape: type[T], path: PathLike, what: str) -> T:
    """Validate saved content against a class."""
    try:
        return msgspec.convert(content, shape)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not a whole {what}: {error}.") from None
