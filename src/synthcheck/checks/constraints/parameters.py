"""Checking a constraint's dict and parameters, before any data is read."""

import datetime as dt
import sys
from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Annotated, Any

import msgspec
import numpy as np

from synthcheck.errors import InputError
from synthcheck.wording import listed, quote, suggestion

ColumnName = str | int
OneOrMore = Annotated[list[ColumnName], msgspec.Meta(min_length=1)]
TwoOrMore = Annotated[list[ColumnName], msgspec.Meta(min_length=2)]
Key = ColumnName | OneOrMore
"""A column, or the columns of a composite key."""
Tables = Annotated[list[str], msgspec.Meta(min_length=1)]
Value = str | bool | int | float | None
Values = Annotated[list[Value], msgspec.Meta(min_length=1)]
Finite = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Tolerance = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)]
FORM = "{'class_name': 'Inequality', 'parameters': {...}}"


def construct(given: Any, classes: Mapping[str, Any]) -> Any:
    """Make the constraint that a dict describes, of one of these dataclasses."""
    if not isinstance(given, Mapping) or "class_name" not in given:
        raise InputError(f"A constraint must be a dict such as {FORM}.")
    name, parameters = given["class_name"], given.get("parameters", {})
    if extra := [key for key in given if key not in ("class_name", "parameters")]:
        raise InputError(f"A constraint has no key {quote(extra[0])}. Write it as {FORM}.")
    if not isinstance(name, str) or name not in classes:
        raise InputError(
            f"The constraint class {quote(name)} is not supported.{suggestion(name, classes)} "
            f"The supported ones are {listed(sorted(classes))}."
        )
    if not isinstance(parameters, Mapping):
        raise InputError(f"The parameters of the constraint {name} must be a dict.")
    classes[name].check_dict(parameters)
    required = {each.name: each.default is MISSING for each in fields(classes[name])}
    if unknown := [key for key in parameters if key not in required]:
        raise InputError(
            f"The constraint {name} has no parameter {quote(unknown[0])}."
            f"{suggestion(unknown[0], required)} It takes {listed(required)}."
        )
    if lacking := [key for key, needed in required.items() if needed and key not in parameters]:
        raise InputError(f"The constraint {name} needs {listed(lacking)} in its parameters.")
    return classes[name](**parameters)


def key_names(key: Key) -> list[ColumnName]:
    """Give the columns of a key that may be composite."""
    return key if isinstance(key, list) else [key]


def plain(value: Any) -> Any:
    """Turn NumPy's scalars into Python's, and dates into ISO text, also inside containers."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = map(plain, value)
        return list(items) if isinstance(value, list) else tuple(items)
    return value.isoformat() if isinstance(value, dt.date) else value


def check_types(constraint: Any) -> None:
    """Make each parameter of a dataclass be of its annotated type."""
    for each in fields(constraint):
        value = getattr(constraint, each.name)
        try:
            setattr(constraint, each.name, msgspec.convert(plain(value), each.type))
        except msgspec.ValidationError as error:
            name = type(constraint).__name__
            raise InputError(f"The constraint {name} has a wrong {each.name}: {error}.") from None
