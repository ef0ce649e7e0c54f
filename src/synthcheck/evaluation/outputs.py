"""Making sure, before the work starts, that outputs can be written and harm no input."""

import os
from collections.abc import Iterable
from pathlib import Path

from synthcheck.errors import InputError
from synthcheck.output import PathLike
from synthcheck.results.storage import refuse_input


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
