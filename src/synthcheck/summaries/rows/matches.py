"""How many rows of each side match a real row. Exact; the answer is small."""

from dataclasses import KW_ONLY, dataclass, fields, replace

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, Column, to_floats
from synthcheck.columns.parsing import ParseOptions
from synthcheck.columns.table import ABSENT, Batch, Field, Fields, per_batch
from synthcheck.summaries.base import Summary, Totals
from synthcheck.summaries.counts.text import written
from synthcheck.summaries.keys.uniqueness import is_blank
from synthcheck.summaries.rows.equality import first_equal, first_equal_rows
from synthcheck.summaries.rows.owners import NOBODY, owner_hashes
from synthcheck.summaries.rows.predicates import RowTest

REAL, SYNTHETIC = range(2)
IDENTIFYING = r"[@1-9]"
NOBODYS = (
    r"^-[0-9]+$|^(?:\+[0-9]{1,3})?[ ()./-]*(?:"
    + "|".join(f"(?:{digit}[ ()./-]*)+" for digit in range(10))
    + ")$"
)
"""A negative number, or one digit over and over: `0`, `-1`, `999-99-9999`."""
STAND_IN = (
    r"(?i)^[0-9]{1,4}$|^\(?0?1-?2-?3\)?[ -]?45-?6[ -]?78(?:90?)?$"
    r"|^(?:no|none|null|na|n/a|unknown|no[-_.]?(?:reply|e?mail)|test|dummy|x+)@"
)
"""What is typed where there is nothing to enter: `99`, `123-45-6789`, `none@example.org`."""
CODE = r"^[A-Z ()+./-]*[0-9][0-9A-Z ()+./-]*$"
LONGEST_CODE = 42
MOST_OWNERS = 10_000
NOISE_BITS = 13
"""Without this many of its last bits, a float has about 12 significant digits."""
NOISE = 32
"""Floats that are this many units in the last place apart match, wherever rounding parts them."""
GRIDS = tuple((4096 + 896 * step) % (1 << NOISE_BITS) for step in range(8))
"""What is added to a float's bits before the last are dropped. The first rounds to the nearest."""
KEY_BITS, KEY_GRID = 29, 0x0B7E_0000 + GRIDS[0]
"""The rounding of a partition key. Its edges are edges of the first grid, and no round numbers."""


@dataclass(frozen=True)
class SameRow:
    """Rows match if all their cells are equal.

    `sides` holds comparable columns of the real table, the synthetic one, and a holdout if any.
    `owners` holds each side's entity key, if rows have one. Two rows of one real entity are then
    no match, since a fresh entity would have neither to match.
    """

    sides: tuple[Fields, ...]
    _: KW_ONLY
    owners: tuple[Fields, ...] = ()

    @property
    def keys(self) -> tuple[Fields, ...]:
        """The columns in which matching rows are equal."""
        return self.sides

    def compared(self, batch: Batch, side: int) -> Array:
        """Mark the rows of a side that take part."""
        return np.ones(len(batch.column(self.sides[side][0])), bool)

    def matched(self, batch: Batch, side: int) -> Array:
        """Mark the rows of a side that match a real row other than themselves."""
        return _matched(first_equal(batch, *self.sides), side, self.real_owners(batch))

    def real_owners(self, batch: Batch) -> Array | None:
        """Give the owner of each real row, if rows have owners."""
        return owner_hashes(batch, self.owners[REAL]) if self.owners else None


def _matched_once(first: list[Array], side: int) -> Array:
    """Mark the rows that match exactly one real row other than themselves."""
    equals = np.bincount(first[REAL], minlength=len(first[REAL]) + 1)
    return equals.take(first[side], mode="clip") == 1 + (side == REAL)


def _matched(first: list[Array], side: int, owners: Array | None = None) -> Array:
    if side != REAL:
        return first[side] < len(first[REAL])
    leaders = first[REAL]
    if owners is None:
        return np.bincount(leaders).take(leaders) > 1
    strangers = (owners != owners[leaders]) | (owners == NOBODY)
    strangers &= leaders != np.arange(len(leaders))
    return np.bincount(leaders[strangers], minlength=len(leaders)).take(leaders) > 0


@dataclass(frozen=True)
class SameRecord(SameRow):
    """Rows match if they are equal but for the noise that saving as text adds to a float.

    `floats` holds the positions of the Float64 columns. With `once`, a row matches only if just
    one other real row equals it, whoever owns that.
    """

    floats: tuple[int, ...]
    once: bool = False

    @property
    def keys(self) -> tuple[Fields, ...]:
        return tuple(
            tuple(_coarse(f) if i in self.floats else f for i, f in enumerate(side))
            for side in self.sides
        )

    def matched(self, batch: Batch, side: int) -> Array:
        return _matched_records(batch, self)[side]


@dataclass(frozen=True)
class _Coarse(ParseOptions):
    """Reads floats to about seven digits, so that noise leaves a row in its partition."""

    def apply(self, column: Column) -> Column:
        column = super().apply(column)
        return Column(pl.Series(_seven_digits(to_floats(column.values))), column.codes)


def _seven_digits(values: Array) -> Array:
    return ((values.view(np.int64) + KEY_GRID) & (-1 << KEY_BITS)).view(np.float64)


def coarsened(column: Column) -> Column:
    """Round fractions to about seven digits, which noise hardly ever changes."""
    if column.values.dtype != pl.Float64:
        return column
    values = to_floats(column.values)
    rounded = np.where(values == np.floor(values), values, _seven_digits(values))
    return Column(pl.Series(rounded), column.codes)


def _coarse(field: Field) -> Field:
    options = {each.name: getattr(field.parse_options, each.name) for each in fields(ParseOptions)}
    return field.table.field(field.position, _Coarse(**options))


@per_batch
def _matched_records(batch: Batch, rule: SameRecord) -> list[Array]:
    """Match rounded rows. The few that lie at an edge of the rounding try again on another grid."""
    tables = [[batch.column(field) for field in side] for side in rule.sides]
    matched = [np.zeros(len(table[0]), bool) for table in tables]
    rows: list[Array] = []
    owners = rule.real_owners(batch)
    for grid in GRIDS:
        first = first_equal_rows(
            [
                [_rounded(c, grid) if i in rule.floats else c for i, c in enumerate(t)]
                for t in tables
            ]
        )
        for side, marks in enumerate(matched):
            found = _matched_once(first, side) if rule.once else _matched(first, side, owners)
            marks[rows[side] if rows else slice(None)] |= found
        if not rule.floats:
            break
        edges = [_at_an_edge([table[i] for i in rule.floats], grid) for table in tables]
        if not len(edges[REAL]):
            break
        owners = None if owners is None else owners[edges[REAL]]
        rows = [kept[e] for kept, e in zip(rows, edges, strict=True)] if rows else edges
        tables = [[_taken(c, e) for c in table] for table, e in zip(tables, edges, strict=True)]
    return matched


def _taken(column: Column, rows: Array) -> Column:
    """Give some cells without the dictionary, which may be far longer than they are."""
    entries = rows if column.codes is None else column.codes.take(rows)
    return replace(column, codes=None).take(entries)


def _at_an_edge(columns: list[Column], grid: int) -> Array:
    """Give the rows in which noise could make a float round the other way."""
    near = np.zeros(len(columns[0]), bool)
    for column in columns:
        last = to_floats(column.values).view(np.int64).astype(np.uint16)
        last += grid + NOISE
        last &= (1 << NOISE_BITS) - 1
        near |= column.spread(last < 2 * NOISE)
    return np.flatnonzero(near)


def _rounded(column: Column, grid: int) -> Column:
    """Round fractions to about 12 digits. Whole numbers stay exact, and missing becomes NaN."""
    values = to_floats(column.values)
    bits = values.view(np.int64) + grid
    bits &= -1 << NOISE_BITS
    rounded = bits.view(np.float64)
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if largest >= 2 ** (53 - NOISE_BITS):  # A smaller whole number has none of those bits.
        np.copyto(rounded, values, where=values == np.floor(values))
    return replace(column, values=pl.Series(rounded))


@dataclass(frozen=True)
class SameValue(SameRow):
    """Cells of one column match if they are equal and present.

    With `addresses`, every true value has an @ or a digit, and placeholders take no part. Those
    are what can be nobody's, and what repeats in the real column and is a usual stand-in or has
    neither, such as `unknown`.
    """

    addresses: bool = False

    def compared(self, batch: Batch, side: int) -> Array:
        present = ~is_blank(batch, self.sides[side])
        return present & ~_is_placeholder(batch, self.sides, side) if self.addresses else present

    def matched(self, batch: Batch, side: int) -> Array:
        return super().matched(batch, side) & self.compared(batch, side)


@per_batch
def _is_placeholder(batch: Batch, sides: tuple[Fields, ...], side: int) -> Array:
    """Mark the placeholders among the cells that match a real one."""
    first = first_equal(batch, *sides)
    marks = _matched(first, side) & ~is_blank(batch, sides[side])
    if len(rows := np.flatnonzero(marks)):
        text = written(_taken(batch.column(sides[side][0]), rows))
        repeated = _matched(first, REAL)[first[side][rows]]
        stands_in = ~text.str.contains(IDENTIFYING) | text.str.contains(STAND_IN)
        nobodys = text.str.contains(NOBODYS).fill_null(False).to_numpy()
        marks[rows] = nobodys | (repeated & stands_in.fill_null(False).to_numpy())
    return marks


@dataclass(frozen=True)
class CodeForm:
    """Codes of one length: how many there are, and the lowest and highest byte in each place."""

    cells: int
    low: bytes
    high: bytes

    def __add__(self, other: CodeForm) -> CodeForm:
        low = map(min, self.low, other.low, strict=True)
        high = map(max, self.high, other.high, strict=True)
        return CodeForm(self.cells + other.cells, bytes(low), bytes(high))


@dataclass(frozen=True)
class CodeForms(Summary[dict[int, CodeForm]]):
    """The forms, by length, of a column's numbers and of its codes of digits and capitals."""

    field: Field

    def fill(self, batch: Batch) -> dict[int, CodeForm]:
        column = batch.column(self.field)
        text = replace(column, values=written(column)).flat()
        text = text.filter(text.str.contains(CODE) & (text.str.len_bytes() <= LONGEST_CODE))
        text = text.filter(~text.str.contains(NOBODYS))
        lengths, forms = text.str.len_bytes(), {}
        for length in lengths.unique():
            joined = text.filter(lengths == length).str.join().item().encode()
            cells = np.frombuffer(joined, np.uint8).reshape(-1, length)
            forms[length] = CodeForm(len(cells), cells.min(0).tobytes(), cells.max(0).tobytes())
        return forms

    def merge(self, first: dict[int, CodeForm], second: dict[int, CodeForm]) -> dict[int, CodeForm]:
        return first | second | {n: first[n] + second[n] for n in first.keys() & second.keys()}


@dataclass(frozen=True)
class Rate(Totals):
    """A number of hits among a number of rows."""

    hits: float
    rows: float

    @property
    def share(self) -> float:
        """The hits as a share of the rows, or 0 without rows."""
        return self.hits / self.rows if self.rows else 0.0


@dataclass(frozen=True)
class Matches(Summary[tuple[Rate, ...]]):
    """For each side, the rows that match a real row. A real row must match another one."""

    rule: SameRow
    weighted = True

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.rule.keys

    def fill(self, batch: Batch) -> tuple[Rate, ...]:
        return tuple(
            Rate(
                batch.count(fields[0].table, self.rule.matched(batch, side)),
                batch.count(fields[0].table, self.rule.compared(batch, side)),
            )
            for side, fields in enumerate(self.rule.sides)
        )

    def merge(self, first: tuple[Rate, ...], second: tuple[Rate, ...]) -> tuple[Rate, ...]:
        return tuple(ours + theirs for ours, theirs in zip(first, second, strict=True))


@dataclass(frozen=True)
class MatchesByOwner(Summary[tuple[pl.DataFrame, ...]]):
    """For each side, the `hits` of each `owner` that has a matching row.

    Of more than `MOST_OWNERS`, those with the lowest hashes are kept, whose counts are complete.
    """

    rule: SameRow

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.rule.keys

    def fill(self, batch: Batch) -> tuple[pl.DataFrame, ...]:
        def of(side: int, key: Fields) -> pl.DataFrame:
            owners = owner_hashes(batch, key)[self.rule.matched(batch, side)]
            owners = owners[owners != NOBODY]
            return _by_owner(pl.DataFrame({"owner": owners, "hits": np.ones(len(owners), int)}))

        return tuple(of(side, key) for side, key in enumerate(self.rule.owners))

    def merge(
        self, first: tuple[pl.DataFrame, ...], second: tuple[pl.DataFrame, ...]
    ) -> tuple[pl.DataFrame, ...]:
        return tuple(_by_owner(pl.concat(pair)) for pair in zip(first, second, strict=True))


def _by_owner(hits: pl.DataFrame) -> pl.DataFrame:
    return hits.group_by("owner").sum().bottom_k(MOST_OWNERS, by="owner")


@dataclass(frozen=True)
class IsCopy(RowTest):
    """The row matches another, real one. Its cells are real too, so none is shown."""

    rule: SameRow
    side: int = SYNTHETIC
    weighted = True

    @property
    def shown(self) -> Fields:
        return (self.rule.sides[self.side][0].table.field(ABSENT),)

    @property
    def keys(self) -> tuple[Fields, ...]:
        return self.rule.keys

    def fails(self, batch: Batch) -> Array:
        return self.rule.matched(batch, self.side)
