"""What may be shown: no real value that few rows or owners share, nor anything close to one.

The owners of rows are their parents, grandparents and entities. Every function here that takes a
field or an axis finds them by itself. `may_show` sees only a number, so give it one from `Sharing`.
"""

import datetime as dt
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.column import Array, per_second
from synthcheck.columns.normalise import fold
from synthcheck.columns.table import Field, Fields, Owner, Table
from synthcheck.dataset.database import StoredLink
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.holders import OWNER, ROWS, Holders
from synthcheck.summaries.counts.values import FewCounts, ValueCounts, known_counts
from synthcheck.summaries.counts.variants import Variants
from synthcheck.summaries.keys.links import Joined, Link
from synthcheck.summaries.numeric.extent import Range
from synthcheck.summaries.numeric.order import Ranks
from synthcheck.summaries.pairs.axes import Axis, Bins, Levels

COMMON_FROM = 5
"""A real value may be shown if at least so many real rows hold it."""
NEAR_EDITS = 2
SHORTEST_FRAGMENT = 4
VALUES_EXAMINED = 40
"""So many invented values are looked up, to tell whether they may be shown."""
FEWEST_ROWS_FOR_POSITIONS = 30
FEWEST_PARENTS = 30
"""A foreign key with fewer values is taken to name a kind of thing, unless they are people."""


def may_show(rows: Any, reveal: bool = False) -> Any:
    """Tell whether a real value with so many holders may be shown. It takes arrays too."""
    return rows >= (0 if reveal else COMMON_FROM)


def near(value: Any, folded: Sequence[str]) -> Iterator[int]:
    """Find the folded texts that are an edit or two from a value, the nearest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    text = fold(value)
    edits = process.cdist([text], folded, scorer=OSA.distance, score_cutoff=NEAR_EDITS)[0]
    close = np.flatnonzero(edits <= NEAR_EDITS)
    for place in close[edits[close].argsort(kind="stable")].tolist():
        if not edits[place] or edits[place] < min(len(text), len(folded[place])):
            yield place


def unjoined(real: Field) -> Field:
    """Give a column in its own table. A join repeats a parent's value for each of its children."""
    return real.table.joined[real.position] if isinstance(real.table, Joined) else real


@dataclass(frozen=True)
class Sharing:
    """The owners of the real rows in the cells of some axes: `Holders`, for each kind of owner."""

    kinds: Sequence[pl.DataFrame] = ()

    def enough(self, *masks: Array) -> bool:
        """Tell whether the rows in these groups, a mask for each axis, have enough owners."""
        for places, owners, unowned in self._arrays:
            inside = np.all([mask[at] for mask, at in zip(masks, places, strict=True)], axis=0)
            distinct = len(set(owners[inside & (unowned == 0)].tolist()))
            if not may_show(distinct + unowned[inside].sum()):
                return False
        return True

    @cached_property
    def _arrays(self) -> list[tuple[Array, Array, Array]]:
        """Each kind in NumPy, which is far quicker for the many small questions of `enough`."""
        return [
            (
                frame.drop(OWNER, ROWS).to_numpy().T,
                frame[OWNER].fill_null(0).to_numpy(),
                (frame[ROWS] * frame[OWNER].is_null()).to_numpy(),
            )
            for frame in self.kinds
        ]

    def holders(self, rows: Array, *homes: Array) -> Array:
        """Lower a table of real rows to the number of owners, wherever those are too few.

        `homes` give, for each axis, the place in the table of each group. By default its own.
        """
        for frame in self.kinds:
            places = [frame[str(way)].to_numpy() for way in range(rows.ndim)]
            places = [home[at] for home, at in zip(homes, places, strict=True)] if homes else places
            cells = pl.Series("cell", np.ravel_multi_index(tuple(places), rows.shape))
            found = frame.with_columns(cells).group_by("cell").agg(_OWNERS)
            owners = np.zeros(rows.shape, np.int64)
            owners.flat[found["cell"].to_numpy()] = found[OWNER].to_numpy()
            rows = np.where(may_show(owners), rows, np.minimum(rows, owners))
        return rows


# A row that belongs to nobody is its own owner.
_OWNERS = pl.col(OWNER).drop_nulls().n_unique() + pl.col(ROWS).filter(pl.col(OWNER).is_null()).sum()


async def sharing(*axes: Axis, reveal: bool = False) -> Sharing:
    """Find who holds the cells of real axes. It reads nothing where rows have no owners."""
    views = [] if reveal else await _beside_owners(tuple(axis.field for axis in axes))

    async def holders(fields: Fields, key: Fields, through: Fields) -> pl.DataFrame:
        found = Holders(tuple(map(_moved, axes, fields, strict=True)), key, COMMON_FROM)
        if not through:
            return await found
        joined, direct = await both(found, Holders(axes, through, COMMON_FROM))
        return pl.concat([joined, direct.filter(pl.col(OWNER).is_null())])

    return Sharing(await gather(holders(*view) for view in views))


def _moved(axis: Axis, field: Field) -> Axis:
    return replace(axis, field=field) if isinstance(axis, Bins) else Levels(field, axis.values)


@shared
async def owners_of(table: Table) -> list[Owner]:
    """Give a table's owners, without its foreign keys to lookup tables."""

    async def counts(owner: Owner) -> bool:
        if owner.personal:
            return True
        found = await gather(FewCounts(field, FEWEST_PARENTS) for field in owner.key)
        sizes = (FEWEST_PARENTS if f is None else len(f.present().counts) for f in found)
        return math.prod(sizes) >= FEWEST_PARENTS

    kept = await gather(map(counts, table.owners))
    return [owner for owner, keep in zip(table.owners, kept, strict=True) if keep]


@shared
async def _beside_owners(fields: Fields) -> list[tuple[Fields, Fields, Fields]]:
    """Give, for each kind of owner, the fields and the owners' key as columns of one table.

    For grandparents the third is the foreign key that leads to them: the join lacks its blank rows.
    """
    table = fields[0].table
    if isinstance(table, Joined):
        link = table.link
        above, own = await gather(owners_of(key[0].table) for key in (link.parent, link.child))
        split = table._from_parent
        parents = tuple(unjoined(f) for f in fields if f.position < split)
        children = tuple(unjoined(f) for f in fields if f.position >= split)
        order = np.argsort(np.argsort([f.position >= split for f in fields], kind="stable"))
        joins = [_joined(link, parents, children, owner.key, True) for owner in above]
        joins += [_joined(link, parents, children, owner.key, False) for owner in own]
        return [(tuple(moved[at] for at in order), key, ()) for moved, key in joins]
    views: list[tuple[Fields, Fields, Fields]] = []
    for owner in await owners_of(table):
        views.append((fields, owner.key, ()))
        if owner.parent and (above := await owners_of(owner.parent[0].table)):
            link = await StoredLink(owner.parent, owner.key).read()
            views += [(*_joined(link, (), fields, each.key, True), owner.key) for each in above]
    return views


def _joined(
    link: Link, parents: Fields, children: Fields, key: Fields, of_parent: bool
) -> tuple[Fields, Fields]:
    if of_parent:
        fields = Joined(link, key + parents + children, len(key + parents)).fields()
        return fields[len(key) :], fields[: len(key)]
    fields = Joined(link, parents + children + key, len(parents)).fields()
    return fields[: -len(key)], fields[-len(key) :]


async def common_values(real: Field, values: pl.Series, rows: Array, reveal: bool = False) -> Array:
    """Mark the distinct values of a real column that may be named, given the rows of each."""
    common: Array = may_show(rows, reveal)
    if not reveal and len(places := np.flatnonzero(common)):
        owners = await sharing(Levels(real, values.gather(places)))
        common[places] = may_show(owners.holders(rows[places]))
    return common


async def common_levels(axis: Levels, rows: Array) -> Array:
    """Mark the groups that may be named, given the real rows of each."""
    common: Array = may_show(rows)
    if (source := unjoined(axis.field)) is not axis.field:
        own = await known_counts(source)
        held = {} if own is None else own.to_dict()
        places = np.flatnonzero(common)
        values = tagged.python_values(axis.values.gather(places))
        common[places] = [may_show(held.get(value, 0)) for value in values]
    return await common_values(source, axis.values, rows[: len(axis.values)] * common)


async def owners_around(real: Field | None, points: Array) -> Array:
    """Tell whether enough owners hold a value up to, at and above each point, in three rows."""
    at = np.asarray(points, float)
    edges = np.unique(np.r_[at, np.nextafter(at, np.inf)])
    owners = Sharing() if real is None else await sharing(Bins(real, edges))
    bins = np.arange(len(edges) + 3)
    masks = (
        (bins <= own, bins == own, (bins > own) & (bins <= len(edges)))
        for own in edges.searchsorted(at, "right")
    )
    return np.array([list(map(owners.enough, three)) for three in masks], bool).reshape(-1, 3).T


async def common_numbers(real: Field, points: Array) -> tuple[Array, Array]:
    """Mark the numbers or instants that are common in a real column, and those that it lacks."""
    real = unjoined(real)
    (below, through), owned = await both(Ranks(real, points, points), owners_around(real, points))
    return may_show(through - below) & owned[1], through == below


async def shareable(
    values: Sequence[Any], real: Field, counts: ValueCounts | None, private: tuple[Table, ...]
) -> list[bool]:
    """Tell which values give away nothing rare, given the real column's counts if they are known.

    A value that is not common in its column is also looked up in every column of its table and
    of the `private` ones, in case a generator has put a real cell in the wrong place.
    """
    return await _shareable(tuple(values), real, counts, private)


@shared
async def _shareable(
    values: tuple[Any, ...], real: Field, counts: ValueCounts | None, private: tuple[Table, ...]
) -> list[bool]:
    if counts is None:
        return [value is None for value in values]
    known = counts.present()
    is_common = await common_values(real, known.values, known.counts)
    common = set(tagged.python_values(known.where(is_common).values))
    doubtful = [value for value in values if value is not None and value not in common]
    if not doubtful:
        return [True] * len(values)
    rare = [fold(v) for v in tagged.python_values(known.where(~is_common).values)]
    elsewhere = await _rare_anywhere({str(value) for value in doubtful}, (real.table, *private))
    hidden = [v for v in doubtful if str(v) in elsewhere or _resembles(v, rare)]
    return [value not in hidden for value in values]


async def _rare_anywhere(texts: set[str], tables: tuple[Table, ...]) -> set[str]:
    """Find the texts that hold a variant of a rare cell. A short number tells nothing of anyone."""
    telling = tuple(
        text
        for text in sorted(texts)
        if len(text.strip()) >= SHORTEST_FRAGMENT or any(map(str.isalpha, text))
    )
    fields = (
        field
        for table in dict.fromkeys(tables)
        for field in table.fields()
        if telling and not table.is_nested(field.position)
    )
    found = await gather(_held(field, telling) for field in fields)
    common = {pair for each in found for pair, fine in each.items() if fine}
    return {pair[0] for each in found for pair in each.keys() - common}


async def _held(field: Field, texts: tuple[str, ...]) -> dict[tuple[str, str], bool]:
    """Tell, for each text and each cell of a column that it holds, whether the cell is common."""
    found = await Variants(field, texts)
    rows = {cell: count for (_, cell), count in found.items() if may_show(count)}
    common = set(rows)
    for kind in {type(cell) for cell in rows} if field.table.owners else ():
        cells = [cell for cell in rows if type(cell) is kind]
        fine = await common_values(field, pl.Series(cells), np.array([rows[c] for c in cells]))
        common -= {cell for cell, shown in zip(cells, fine, strict=True) if not shown}
    return {(text, str(cell)): cell in common for text, cell in found}


def _resembles(value: Any, rare: list[str]) -> bool:
    text = fold(value)
    return bool(rare) and (
        next(near(value, rare), None) is not None
        or any(len(other) >= SHORTEST_FRAGMENT and other in text for other in rare)
        or (len(text) >= SHORTEST_FRAGMENT and any(text in other for other in rare))
        or (_number(text) is not None and _number(text) in map(_number, rare))
    )


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def round_step(width: float) -> float:
    """Give the least of 1, 2 and 5 times a power of ten that is at least `width`."""
    power = 10.0 ** math.floor(math.log10(width))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= width)


def position(at: float, dtype: pl.DataType, extent: Range | None = None) -> str:
    """Write a place on a column's axis: rounded to suit the real extent, or exactly without one.

    A rounded place can still be a real value. `round_positions` makes sure that it is no rare one.
    """
    return _rounded(at, dtype, extent)[1]


async def round_positions(
    real: Field, points: Array, dtype: pl.DataType, width: float
) -> list[str] | None:
    """Write distinct round places near the points, none a rare value; None if there are none."""
    options = [
        [_rounded(at, dtype, Range(0, width * coarser)) for at in points.tolist()]
        for coarser in (1, 2, 5, 10)
    ]
    places = np.array([at for option in options for at, _ in option], float)
    exact = np.unique(places[~np.isnan(places)])
    common, absent = await common_numbers(real, exact)
    rare = np.isin(places, exact[~(common | absent)]).reshape(len(options), -1)
    for number, option in enumerate(options):
        names = [name for _, name in option]
        if not rare[number].any() and (not number or len(set(names)) == len(names)):
            return names
    return None


def _rounded(at: float, dtype: pl.DataType, extent: Range | None) -> tuple[float, str]:
    """Give the value that a position reads as, or NaN if it reads as none, and its words."""
    if isinstance(dtype, pl.Datetime):
        try:
            moment = tagged.EPOCH + dt.timedelta(seconds=at / per_second(dtype))
        except OverflowError:
            return math.nan, "a date out of range"
        days = 0 if extent is None else extent.width / per_second(dtype) / 86400
        text = moment.isoformat(" ")
        if days > 120:
            return math.nan, text[:7]
        if days > 60:
            return (
                math.nan,
                f"{('early', 'mid', 'late')[min((moment.day - 1) // 10, 2)]} {text[:7]}",
            )
        text = text[:19] if extent is None else text[:10] if days > 4 else f"{text[:13]}:00"
        seconds = (dt.datetime.fromisoformat(text) - tagged.EPOCH).total_seconds()
        return seconds * per_second(dtype), text.removesuffix(" 00:00:00")
    if extent is not None and math.isfinite(at) and 0 < extent.width < math.inf:
        step = round_step(extent.width / 100)
        at = round(at / step) * step
    return float(f"{at:.12g}"), f"{at:,.12g}"
