"""The real and the synthetic tables, matched to each other and to the metadata."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from synthcheck.columns.table import ABSENT, Field, Fields, Table
from synthcheck.dataset.resolve import Markers, Resolved, as_link, resolve_types
from synthcheck.metadata import ColumnSpec, Metadata, Name, Relationship, TableSpec
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.keys.links import Link
from synthcheck.summaries.pairs.pair import Variable
from synthcheck.wording import counted, listed, quote


@dataclass(frozen=True, eq=False)
class MatchedColumn:
    """A column as each side stores it. Where the synthetic side lacks it, its cells are blank."""

    table: str
    name: Name
    spec: ColumnSpec
    real: Field
    synthetic: Field
    markers: Markers = None
    holdout: Field | None = None

    @property
    def absent(self) -> bool:
        """Whether the synthetic table lacks the column."""
        return self.synthetic.position == ABSENT

    async def read(self) -> tuple[Field, Field]:
        """Give the real and the synthetic column in one type."""
        real, synthetic = (await resolved(self)).fields
        return real, synthetic

    async def variable(self) -> Variable:
        """Give both sides as a `Variable`, for use in a pair."""
        real, synthetic = (await resolved(self)).fields
        return Variable(real, synthetic, self.spec.continuous)


@shared
async def resolved(column: MatchedColumn) -> Resolved:
    """Resolve a column's type, once."""
    return await resolve_types((column.real, column.synthetic), column.spec, column.markers)


async def read_columns(columns: Iterable[MatchedColumn]) -> tuple[Fields, Fields]:
    """Give the real fields of one or more columns, and then the synthetic ones."""
    real, synthetic = zip(*await gather(column.read() for column in columns), strict=True)
    return real, synthetic


@dataclass(frozen=True, eq=False)
class MatchedTable:
    """A table on both sides.

    `columns` has every real column that can be compared. Those that the metadata does not list
    have the sdtype `unknown`. `extra` names the columns that only the synthetic side has.
    """

    name: str
    spec: TableSpec
    real: Table
    synthetic: Table
    columns: dict[Name, MatchedColumn]
    extra: tuple[Name, ...]
    real_rows: int
    synthetic_rows: int
    holdout: Table | None = None

    @property
    def absent(self) -> bool:
        """Whether the synthetic side lacks the table."""
        return not self.synthetic.names

    @property
    def disjoint(self) -> str | None:
        """A message if the sides share no column name, as when a header row is missing."""
        if not (self.extra and self.columns) or not all(c.absent for c in self.columns.values()):
            return None
        return (
            f"No name is shared by the {counted(len(self.columns), 'column')} of {self.real.label} "
            f"and the {len(self.extra):,} of {self.synthetic.label}. Is a header row missing?"
        )

    def statistical(self) -> list[MatchedColumn]:
        """Give the columns that have a distribution to compare."""
        return [column for column in self.columns.values() if column.spec.statistical]

    def modelled(self) -> list[MatchedColumn]:
        """Give the columns of SDMetrics' table metrics: no key, and none with any `pii` entry."""
        keys = self.spec.unique_columns
        return [c for c in self.statistical() if c.name not in keys and c.spec.pii is None]


@dataclass(frozen=True, eq=False)
class Database:
    """Every table on both sides, and what was assumed in matching them."""

    tables: dict[str, MatchedTable]
    metadata: Metadata
    extra: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    inferred: bool = False

    @property
    def private(self) -> tuple[Table, ...]:
        """The real tables and their holdouts."""
        sides = (side for table in self.tables.values() for side in (table.real, table.holdout))
        return tuple(side for side in sides if side is not None)

    def mismatches(self) -> list[str]:
        """Name the tables and columns that only one side has."""
        found = [f"Only the synthetic data has the table {quote(name)}." for name in self.extra]
        for name, table in self.tables.items():
            if table.disjoint:
                found.append(table.disjoint)
                continue
            lacking = [column.name for column in table.columns.values() if column.absent]
            for verb, names in (("lacks the", lacking), ("has the extra", table.extra)):
                if names and not table.absent:
                    columns = f"column{'s' * (len(names) > 1)} {listed(map(quote, names), 10)}"
                    found.append(f"The synthetic table {quote(name)} {verb} {columns}.")
            found += [f"The synthetic data lacks the table {quote(name)}."] * table.absent
        return found

    def key_columns(self, link: Relationship) -> tuple[list[MatchedColumn], list[MatchedColumn]]:
        """Give the parent's and the child's columns of a relationship."""
        parent, child = self.tables[link.parent].columns, self.tables[link.child].columns
        return [parent[name] for name in link.parent_key], [child[name] for name in link.child_key]

    def has_keys(self, link: Relationship) -> bool:
        """Tell whether the synthetic side has the key columns at both ends of a relationship."""
        return not any(column.absent for end in self.key_columns(link) for column in end)

    def links(self, link: Relationship) -> tuple[StoredLink, StoredLink]:
        """Give a relationship on the real and on the synthetic side."""
        parents, children = self.key_columns(link)
        markers = parents[0].markers
        return (
            StoredLink(tuple(c.real for c in parents), tuple(c.real for c in children), markers),
            StoredLink(
                tuple(c.synthetic for c in parents), tuple(c.synthetic for c in children), markers
            ),
        )


@dataclass(frozen=True)
class StoredLink:
    """The two ends of a relationship on one side, as stored."""

    parent: Fields
    child: Fields
    markers: Markers = None

    async def read(self) -> Link:
        """Read both ends so that their keys can be matched."""
        ends = zip(self.parent, self.child, strict=True)
        pairs = await gather(as_link(parent, child, self.markers) for parent, child in ends)
        return Link(tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs))
