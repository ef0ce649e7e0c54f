"""Matching the names of columns and tables between the two sides."""

import re
from collections import Counter
from collections.abc import Sequence

from synthcheck.columns.normalise import fold_name
from synthcheck.columns.table import Field, Table
from synthcheck.metadata import Name


def distinct_names(names: Sequence[Name]) -> list[Name]:
    """Number the repeats of a name as pandas does on reading: `a`, `a.1`, `a.2`."""
    taken, seen = set(names), Counter[Name]()
    distinct = []
    for name in names:
        label = name
        while seen[name] and label in taken:
            label = f"{name}.{seen[name]}"
            seen[name] += label in taken
        seen[name] += 1
        taken.add(label)
        distinct.append(label)
    return distinct


def _folded(name: Name) -> str:
    if re.fullmatch(r"unnamed: \d+", str(name).casefold()):  # What pandas makes of an empty name.
        return ""
    return fold_name(name)


def match_names(wanted: Sequence[Name], offered: Sequence[Name]) -> dict[Name, int]:
    """Find each name among distinct ones: exactly, or else ignoring letter case and spacing."""
    places = {name: position for position, name in enumerate(offered)}
    found = {name: places.pop(name) for name in wanted if name in places}
    unmatched = [name for name in wanted if name not in found]
    claims = Counter(map(_folded, [*unmatched, *places]))
    loose = {_folded(name): position for name, position in places.items()}
    for name in unmatched:
        if _folded(name) in loose and claims[_folded(name)] == 2:
            found[name] = loose[_folded(name)]
    return found


def named_fields(table: Table) -> dict[Name, Field]:
    """Give a table's columns under names that are all different."""
    return dict(zip(distinct_names(table.names), table.fields(), strict=True))


def comparable_fields(table: Table) -> dict[Name, Field]:
    """Like `named_fields`, for the columns that are not nested."""
    fields = named_fields(table).items()
    return {name: field for name, field in fields if not table.is_nested(field.position)}
