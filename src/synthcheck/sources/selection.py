"""Picking tables by the names that the user gave."""

from collections.abc import Mapping, Sequence
from typing import Any

from synthcheck.columns.normalise import fold_name
from synthcheck.errors import InputError
from synthcheck.wording import listed, quote, suggestion


def picked[T](
    offered: Mapping[Any, T], wanted: Sequence[str], side: str, label: str | None = None
) -> dict[str, T]:
    """Keep the wanted tables, or all if none is named.

    The real side must have each. Another needs only one, as a table that it lacks is a finding.
    """
    tables = {str(name): table for name, table in offered.items()}
    found = {name: _find(name, list(tables)) for name in wanted}
    lacking = [name for name, match in found.items() if match is None]
    if lacking and (side == "real" or len(lacking) == len(found)):
        raise InputError(
            f"There is no table {quote(lacking[0])} in {label or f'the {side} data'}, which has "
            f"{listed(map(quote, tables), 8)}.{suggestion(lacking[0], tables)}"
        )
    return {name: table for name, table in tables.items() if not wanted or name in found.values()}


def _find(name: str, offered: list[str]) -> str | None:
    """Find a name exactly, or else the only one that differs in letter case and spacing."""
    if name in offered:
        return name
    close = [other for other in offered if fold_name(other) == fold_name(name)]
    return close[0] if len(close) == 1 else None
