"""Every option of an evaluation, defined once. Each is a keyword in Python and a flag."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

Texts = str | Iterable[str] | None
Missing = str | float | Iterable[str | float] | None
File = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Flag:
    """How an option is described. Without a `metavar`, its flag takes no value."""

    metavar: str | None
    help: str
    repeatable: bool = False
    in_python: str = ""
    spelling: str = ""
    """The flag's name, where it is not the keyword's."""


class Options(TypedDict, total=False):
    """The keywords of `evaluate` and `compare`. Only `progress` is no flag."""

    holdout: Annotated[Any, Flag("PATH", "Real data that the generator never saw.")]
    tables: Annotated[
        Texts, Flag("NAME", "A table to take from a database, instead of all.", True, "", "table")
    ]
    target: Annotated[Texts, Flag("COLUMN", "An outcome to be predicted or explained.", True)]
    groups: Annotated[Texts, Flag("COLUMN", "A column whose groups must be served well.", True)]
    known: Annotated[Texts, Flag("COLUMN", "What an outsider may know about a person.", True)]
    sensitive: Annotated[Texts, Flag("COLUMN", "What an outsider must not learn.", True)]
    constraints: Annotated[
        Any,
        Flag(
            "FILE", "Constraints to check, in SDMetrics' form.", in_python="A list or a JSON file."
        ),
    ]
    only: Annotated[
        Texts, Flag("AREAS", "Check only some of validity,quality,rules,privacy,utility.", True)
    ]
    fail_under: Annotated[
        Mapping[str, float] | Texts,
        Flag(
            "AREA=SCORE",
            "Require a score of each validity check, or of quality as a whole.",
            True,
            "Such as {'quality': 0.9}.",
        ),
    ]
    ignore: Annotated[
        Mapping[str, str] | Texts,
        Flag(
            "TABLE[.COLUMN][:METRIC]",
            "Waive checks.",
            True,
            "Each is TABLE[.COLUMN][:METRIC]. A dict gives the reason for each.",
        ),
    ]
    baseline: Annotated[
        Any,
        Flag(
            "FILE",
            "An earlier JSON result that this run must not be worse than.",
            in_python="Or the result itself.",
        ),
    ]
    config: Annotated[File, Flag("FILE", "A TOML file of options, which a flag overrides.")]
    json: Annotated[File, Flag("FILE|-", "Save the result as JSON.")]
    html: Annotated[File, Flag("FILE", "Save a page with pictures, to read and share.")]
    junit: Annotated[File, Flag("FILE", "Save a JUnit test case for each check.")]
    invalid_rows: Annotated[File, Flag("FILE", "Save the offending rows, as .csv or .parquet.")]
    reveal: Annotated[bool, Flag(None, "Show real values that fewer than 5 rows share.")]
    missing: Annotated[
        Missing, Flag("TEXT", "Text that means missing, instead of NA, NULL and the like.", True)
    ]
    encoding: Annotated[str | None, Flag("NAME", "The encoding of text files, if not UTF-8.")]
    memory: Annotated[int | str | None, Flag("SIZE", "The memory to stay within, such as 2GB.")]
    spark: Annotated[str | None, Flag("MASTER", "Run on this Spark master or sc:// address.")]
    progress: Callable[[int, float], None] | None


FLAGS: dict[str, Flag] = {
    "metadata": Flag(
        "FILE", "SDV metadata. By default it is inferred.", in_python="A dict, a file or an object."
    )
} | {
    name: hint.__metadata__[0]
    for name, hint in Options.__annotations__.items()
    if hasattr(hint, "__metadata__")
}
