"""Validating the options of an evaluation, before any row is read."""

import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from synthcheck.checks.constraints.base import load_constraints
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata.parse import read_json
from synthcheck.options import Missing, Options, Texts
from synthcheck.output import PathLike
from synthcheck.results import AREAS
from synthcheck.results.storage import refuse_input
from synthcheck.wording import listed, quote, suggestion

SCORED_AREAS = ("validity", "quality")
AREAS_OF_OPTION = {
    "constraints": ("validity", "rules"),
    "known": ("privacy",),
    "sensitive": ("privacy",),
    "target": ("utility",),
    "groups": ("utility",),
}


class Settings:
    """What the user asked to have judged, and how."""

    def __init__(self, options: Options) -> None:
        known = Options.__annotations__
        for name in options.keys() - known:
            raise InputTypeError(f"There is no option {quote(name)}.{suggestion(name, known)}")
        self.areas = _areas(options.get("only"))
        self.fail_under = _thresholds(options.get("fail_under"), self.areas)
        self.constraints = _constraints(options.get("constraints"))
        self.ignore, self.reveal = as_tuple(options.get("ignore")), bool(options.get("reveal"))
        waivers = options.get("ignore")
        reasons = waivers.items() if isinstance(waivers, Mapping) else ()
        self.reasons = {str(waiver): str(reason) for waiver, reason in reasons if reason}
        self.targets, self.groups = as_tuple(options.get("target")), as_tuple(options.get("groups"))
        self.tables = as_tuple(options.get("tables"))
        self.known = as_tuple(options.get("known"))
        self.sensitive = as_tuple(options.get("sensitive"))
        self.markers = None if options.get("missing") is None else as_tuple(options["missing"])
        given: Mapping[str, Any] = options
        self.notes = [
            f"The option {quote(name)} played no part, since it acts only in {listed(areas)}."
            for name, areas in AREAS_OF_OPTION.items()
            if set(areas).isdisjoint(self.areas) and as_tuple(given.get(name))
        ]
        self.holdout, self.extract = options.get("holdout"), options.get("invalid_rows")
        self.outputs = options.get("json"), options.get("html"), options.get("junit"), self.extract
        if options.get("spark") is not None and self.extract is not None:
            raise InputError("Invalid rows cannot be written on Spark. Leave out one of the two.")


def as_tuple(given: Missing) -> tuple[str, ...]:
    """Take one value or several, as text."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(str, given))
    return () if given is None else (str(given),)


def find_columns(
    option: str, names: Iterable[str], database: Database
) -> tuple[MatchedColumn, ...]:
    """Resolve an option's `COLUMN` or `TABLE.COLUMN` by lookup, as names may hold dots."""
    columns = [column for table in database.tables.values() for column in table.columns.values()]
    full = {f"{column.table}.{column.name}": column for column in columns}

    def find(name: str) -> MatchedColumn:
        matches = [column for column in columns if str(column.name) == name]
        if len(matches) == 1:
            return matches[0]
        if name in full:
            return full[name]
        if matches:
            choices = listed((quote(f"{column.table}.{name}") for column in matches), 5)
            raise InputError(
                f"{option} names {quote(name)}, which several tables have. Choose from {choices}."
            )
        hint = suggestion(name, [*(column.name for column in columns), *full])
        raise InputError(f"{option} names {quote(name)}, but there is no such column.{hint}")

    return tuple(dict.fromkeys(map(find, names)))


def _areas(only: Texts) -> tuple[str, ...]:
    """Give the areas to check, in their usual order."""
    names = [name.strip() for text in as_tuple(only) for name in text.split(",")]
    for name in names:
        if name not in AREAS:
            raise InputError(
                f"There is no area {quote(name)}.{suggestion(name, AREAS)} "
                f"The areas are {listed(AREAS)}."
            )
    return tuple(area for area in AREAS if area in names or not names)


def _thresholds(fail_under: Mapping[str, Any] | Texts, areas: tuple[str, ...]) -> dict[str, float]:
    """Read least scores, given as a dict or as `AREA=SCORE`."""
    if not isinstance(fail_under, Mapping):
        pairs = (part.partition("=") for text in as_tuple(fail_under) for part in text.split(","))
        fail_under = {area.strip(): score for area, _, score in pairs}
    least = {}
    for area, score in fail_under.items():
        if area not in SCORED_AREAS:
            raise InputError(
                f"fail-under takes validity=SCORE or quality=SCORE, not {quote(area)}. "
                "In Python, pass a dict such as {'quality': 0.9}."
            )
        if area not in areas:
            raise InputError(f"fail-under names {area}, which is not among the areas to check.")
        try:
            least[area] = float(score)
        except TypeError, ValueError:
            least[area] = math.nan
        if not 0 <= least[area] <= 1:
            raise InputError(
                f"fail-under needs a score from 0 to 1 for {area}, such as {area}=0.9."
            )
    return least


def _constraints(given: Any) -> tuple[Any, ...]:
    """Take constraints as a list, or as the path of a JSON file that holds one."""
    content = read_json(given, "constraints") if isinstance(given, str | os.PathLike) else given
    if content is not None and not isinstance(content, list | tuple):
        raise InputError("Constraints must be a list of {'class_name': ..., 'parameters': {...}}.")
    load_constraints(content or ())  # So that a malformed one stops the run before any work.
    return tuple(content or ())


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
