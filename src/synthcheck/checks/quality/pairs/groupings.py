"""The groups of a column's rows that a sentence about a pair can name."""

import itertools
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.checks.redaction import (
    common_levels,
    common_numbers,
    may_show,
    position,
    sharing,
    unjoined,
)
from synthcheck.columns.column import Array
from synthcheck.columns.tagged import python_values
from synthcheck.summaries.base import shared
from synthcheck.summaries.counts.nulls import Dtype
from synthcheck.summaries.pairs.axes import Axis, Bins
from synthcheck.wording import named, percent, quote

MISSING = "is missing"
PRESENT = "has a value"


@dataclass(frozen=True, eq=False)
class Groups:
    """Ways to say which rows are meant, each with a mask over the lines of a table.

    `present` is the place of the group of all rows with a value, if real ones can lack it.
    """

    phrases: list[str]
    masks: Array
    members: list[Array]
    """The same masks, over the groups of the axis."""
    present: int | None = None


async def groups_of(axis: Axis, lines: Array, real_rows: Array, reveal: bool) -> Groups:
    """Give the groups that may be named. Line i of the table is group `lines[i]` of the axis."""
    return await _groups_of(axis, tuple(lines.tolist()), tuple(real_rows.tolist()), reveal)


@shared
async def _groups_of(
    axis: Axis, line_groups: tuple[int, ...], line_rows: tuple[float, ...], reveal: bool
) -> Groups:
    """Do `groups_of` once for all the pairs of a column."""
    lines, real_rows = np.array(line_groups), np.array(line_rows)
    places = np.arange(len(lines))
    if isinstance(axis, Bins):
        found = await _ranges(axis, real_rows, reveal)
    else:
        rows = np.zeros(axis.size)
        rows[lines[lines >= 0]] = real_rows[lines >= 0]
        shown = (rows > 0) if reveal else await common_levels(axis, rows)
        known = places[(lines >= 0) & shown[lines]]
        values = python_values(axis.values.gather(lines[known]))
        found = [
            (MISSING if v is None else f"is {quote(v)}", places == at)
            for at, v in zip(known, values, strict=True)
        ]
    found = [(words, mask) for words, mask in found if may_show(real_rows @ mask, reveal)]
    gaps = next((mask for words, mask in found if words == MISSING), None)
    if gaps is not None and real_rows @ gaps and may_show(real_rows @ ~gaps, reveal):
        found.append((PRESENT, ~gaps))
    members = [np.isin(np.arange(axis.size), lines[mask]) for _, mask in found]
    if isinstance(axis, Bins):
        kept = list(map((await sharing(axis, reveal=reveal)).enough, members))
        found, members = (
            list(itertools.compress(found, kept)),
            list(itertools.compress(members, kept)),
        )
    masks = np.array([mask for _, mask in found], float).reshape(len(found), len(lines))
    phrases = [f"{named(axis.field.name)} {words}" for words, _ in found]
    present = len(found) - 1 if found and found[-1][0] == PRESENT else None
    return Groups(phrases, masks, members, present)


async def _ranges(axis: Bins, real_rows: Array, reveal: bool) -> list[tuple[str, Array]]:
    """Name a column's ends and middle by their shares of the real values, and a common value."""
    bins, places, edges = len(axis.edges) + 1, np.arange(len(real_rows)), axis.edges
    shares = np.r_[0, real_rows[:bins].cumsum()] / max(real_rows[:bins].sum(), 1)
    dtype = (await Dtype(axis.field)).values.dtype
    low, high = ("early", "late") if dtype == pl.Datetime else ("low", "high")
    found = [(MISSING, places == bins)]
    if reveal or unjoined(axis.field) is axis.field:  # A join can repeat one parent's value.
        ties = np.flatnonzero(edges[1:] == np.nextafter(edges[:-1], np.inf))
        if len(ties) and not reveal:
            ties = ties[(await common_numbers(axis.field, edges[ties]))[0]]
        for at in ties.tolist():
            name = position(edges[at], dtype)
            found += [
                (f"is {name}", places == at + 1),
                (f"has a value other than {name}", (places != at + 1) & (places < bins)),
            ]
    for start, end in itertools.combinations(range(bins + 1), 2):
        share, mask = shares[end] - shares[start], (places >= start) & (places < end)
        if 0 < share <= 0.7 and (start == 0 or end == bins):
            word, side = (low, "bottom") if start == 0 else (high, "top")
            words = f"is {word} (the {side} {percent(share, 0)} of real values)"
            if share > 0.55:  # Most values are neither low nor high.
                way = "below the top" if start == 0 else "above the bottom"
                if dtype == pl.Datetime:
                    way = "before the latest" if start == 0 else "after the earliest"
                words = f"is {way} {percent(1 - share, 0)} of real values"
            found.append((words, mask))
        elif 0 < share <= 0.7 and shares[start] > 0 and shares[end] < 1 and start + end == bins:
            found.append((f"is middling (the middle {percent(share, 0)} of real values)", mask))
    return found
