"""The bars of a column of categories, in which rare real ones are pooled."""

from typing import Any

import numpy as np
import polars as pl

from synthcheck.charts.histograms import bars_of
from synthcheck.checks.redaction import VALUES_EXAMINED, common_values, shareable
from synthcheck.columns.column import Array
from synthcheck.columns.table import Field, Table
from synthcheck.columns.tagged import python_values
from synthcheck.results.charts import Bar, BarKind
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.aligned import aligned_counts
from synthcheck.summaries.counts.values import known_counts
from synthcheck.wording import counted, shortened

MOST_CATEGORIES = 10


def label_of(value: Any) -> str:
    """Write a category for an axis. Text whose spaces would not show is put in quotes."""
    text = shortened("missing" if value is None else str(value))
    return text if text and text == " ".join(text.split()) else f"'{text}'"


def largest(values: pl.Series, sizes: Array, eligible: Array, most: int) -> list[int]:
    """Give the places of the largest eligible entries. Ties go by value, so that a run repeats."""
    places = np.flatnonzero(eligible)
    entries = pl.DataFrame({"size": -sizes[places], "value": values.gather(places), "at": places})
    return entries.bottom_k(most, by=["size", "value"]).sort("size", "value")["at"].to_list()


async def category_bars(
    real: Field,
    synthetic: Field,
    reveal: bool,
    most: int = MOST_CATEGORIES,
    private: tuple[Table, ...] = (),
) -> list[Bar]:
    """Give bars for the categories that are largest on either side, then for all the others."""
    everything, real_counts = await both(aligned_counts(real, synthetic), known_counts(real))
    rows = everything.real_rows, everything.synthetic_rows
    counts = everything.present()
    sizes = np.maximum(counts.real / max(rows[0], 1), counts.synthetic / max(rows[1], 1))
    single, known = counts.weight == 1, counts.real > 0
    common = single & known & await common_values(real, counts.values, counts.real * single, reveal)
    named = largest(counts.values, sizes, common, most + (int(common.sum()) == most + 1))
    if counts.values.dtype == pl.String:
        named.sort(key=lambda place: -counts.real[place])
    else:
        named.sort(key=lambda place: counts.values[place])
    # The same values as the finding looks up, so that both share one search of the table.
    invented = largest(counts.values, sizes, single & ~known, max(VALUES_EXAMINED, most))
    if invented and not reveal:
        values = python_values(counts.values.gather(invented))
        fine = await shareable(values, real, real_counts, private)
        invented = [place for place, shown in zip(invented, fine, strict=True) if shown]

    def group(
        shown: list[int], among: Array, nouns: tuple[str, str], kinds: tuple[BarKind, BarKind]
    ) -> list[tuple[str, int, int, BarKind]]:
        labels = map(label_of, python_values(counts.values.gather(shown)))
        rest = counts.weight * among
        rest[shown] = 0
        noun = nouns[bool(shown)]
        pooled = counted(int(rest.sum()), f"{noun} category", f"{noun} categories")
        return [
            *(
                (label, int(counts.real[place]), int(counts.synthetic[place]), kinds[0])
                for label, place in zip(labels, shown, strict=True)
            ),
            (pooled, int(counts.real @ rest), int(counts.synthetic @ rest), kinds[1]),
        ]

    groups = group(named, known, ("rare", "other"), ("value", "pooled"))
    groups += group(invented[: most // 2], ~known, ("unnamed", "other"), ("invented", "invented"))
    groups += [("missing", rows[0] - counts.real_rows, rows[1] - counts.synthetic_rows, "missing")]
    return bars_of(groups, rows)
