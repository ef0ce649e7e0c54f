"""Making sure, before the work starts, that outputs can be written and harm no input."""

from collections.abc import Iterable
from pathlib import Path

from synthcheck.errors import InputError
from synthcheck.sources.opening import files_of


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse an output that has no folder, is an input, or is named twice."""
    paths = [Path(output) for output in outputs if output is not None and output != "-"]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same path. Give each its own.")
    given = [each for each in inputs if each is not None]
    for path in paths:
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
        if path.exists() and any(path.samefile(file) for each in given for file in files_of(each)):
            raise InputError(f"{path} is one of the inputs. Write the output to another file.")
