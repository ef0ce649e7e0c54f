"""Whether a column of text is a counter behind a prefix, such as `C0001` or `INV-2024-17`."""

from dataclasses import dataclass

import polars as pl

from synthcheck.columns.table import Batch, Field
from synthcheck.summaries.base import ShortCircuit

MOST_PREFIXES = 1000


@dataclass(frozen=True)
class Counter:
    """Of the cells that end in a number: their prefixes, lowest and highest number, and count."""

    prefixes: frozenset[str]
    ends: frozenset[int]
    cells: int

    @property
    def capacity(self) -> int:
        """How many texts these prefixes and numbers can form."""
        return len(self.prefixes) * (max(self.ends) - min(self.ends) + 1) if self.ends else 0


@dataclass(frozen=True)
class Numbering(ShortCircuit[Counter]):
    """Describes a column of text as a counter; None if it has too many prefixes for one."""

    field: Field

    def fill(self, batch: Batch) -> Counter | None:
        text = batch.column(self.field).flat()
        if _split(text.head(4 * MOST_PREFIXES))["prefix"].n_unique() > MOST_PREFIXES:
            return None
        parts = _split(text)
        ends = parts.select(low=pl.min("number"), high=pl.max("number")).drop_nulls()
        prefixes = parts["prefix"].unique().head(MOST_PREFIXES + 1)
        return _if_few(Counter(frozenset(prefixes), frozenset(*ends.rows()), len(parts)))

    def combine(self, first: Counter, second: Counter) -> Counter | None:
        ends = sorted(first.ends | second.ends)
        prefixes, cells = first.prefixes | second.prefixes, first.cells + second.cells
        return _if_few(Counter(prefixes, frozenset(ends[:1] + ends[-1:]), cells))


def _split(text: pl.Series) -> pl.DataFrame:
    cell = pl.col("cell")
    frame = text.to_frame("cell").with_columns(prefix=cell.str.strip_chars_end("0123456789"))
    number = cell.str.strip_prefix(pl.col("prefix")).cast(pl.Int64, strict=False)
    return frame.select("prefix", number=number).drop_nulls()


def _if_few(counter: Counter) -> Counter | None:
    return counter if len(counter.prefixes) <= MOST_PREFIXES else None
