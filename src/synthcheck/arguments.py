"""Checks of the options that several metrics take."""

from numbers import Integral, Real
from typing import Any

from synthcheck.errors import InputError


def check_count(value: Any, name: str) -> None:
    """Refuse an option that is not a whole number above 0."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise InputError(f"{name} must be a whole number above 0.")


def check_threshold(value: Any, name: str) -> None:
    """Refuse an option that is not a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1.")
