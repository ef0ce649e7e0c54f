"""Whose the rows of each real table are, which decides what may be shown of them."""

import re
from collections.abc import Mapping

from synthcheck.columns.table import Fields, Owner
from synthcheck.dataset import hints
from synthcheck.dataset.database import MatchedTable
from synthcheck.metadata import Metadata, Name

PERSONAL_SDTYPES = {"email", "phone_number", "ssn", "first_name", "last_name", "date_of_birth"}
PEOPLE = re.compile(f"{hints.PEOPLE}|birth|gender|^(sex|age)$", re.IGNORECASE)


def mark_owners(tables: Mapping[str, MatchedTable], metadata: Metadata) -> None:
    """Give each real and holdout table its sequence key, foreign keys and other ids of people."""
    for name, table in tables.items():
        keys = table.spec.unique_columns | metadata.references(name) | {table.spec.sequence_key}
        for stored, holdout in ((table.real, False), (table.holdout, True)):
            entity = () if table.spec.sequence_key is None else (table.spec.sequence_key,)
            owners = [Owner(_fields(table, entity, holdout))]
            owners += [
                Owner(_fields(table, (column.name,), holdout))
                for column in table.columns.values()
                if column.spec.sdtype == "id"
                and column.name not in keys
                and PEOPLE.search(str(column.name))
            ]
            for link in metadata.relationships:
                if link.child == name:
                    parent = tables[link.parent]
                    own = _fields(table, link.child_key, holdout)
                    theirs = _fields(parent, link.parent_key, holdout)
                    owners.append(Owner(own, theirs, _holds_people(parent)))
            if stored is not None:
                stored.owners = tuple(owner for owner in owners if owner.key)


def _fields(table: MatchedTable, names: tuple[Name, ...], holdout: bool) -> Fields:
    columns = [table.columns[name] for name in names if name in table.columns]
    fields = (column.holdout if holdout else column.real for column in columns)
    return tuple(field for field in fields if field is not None)


def _holds_people(table: MatchedTable) -> bool:
    return any(PEOPLE.search(str(name)) for name in (table.name, *table.columns)) or any(
        column.spec.sdtype in PERSONAL_SDTYPES for column in table.columns.values()
    )
