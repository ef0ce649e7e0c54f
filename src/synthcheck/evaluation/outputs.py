"""Making sure, before the work starts, that outputs can be written and harm no input."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from synthcheck.errors import InputError
from synthcheck.output import PathLike
from synthcheck.results.storage import refuse_input
from synthcheck.sources.opening import files_of


def input_files(arguments: Iterable[Any]) -> tuple[str, ...]:
    """List the files behind the arguments that are paths, or dicts of paths."""
    given = (
        each
        for argument in arguments
        for each in (argument.values() if isinstance(argument, Mapping) else [argument])
    )
    paths = (each for each in given if isinstance(each, str | os.PathLike))
    return tuple(os.path.abspath(file) for path in paths for file in files_of(path))


def check_outputs(outputs: Iterable[PathLike | None], inputs: tuple[str, ...]) -> None:
    """Refuse an output that has no folder, is an input, or is named twice."""
    paths = [Path(output) for output in outputs if output is not None]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same path. Give each its own.")
    for path in paths:
        if str(path) == "-":
            raise InputError("Only the command's --json can be printed with -. Name a file.")
        if os.path.isdir(path) or not os.path.isdir(path.resolve().parent):
            raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
        refuse_input(path, inputs)
