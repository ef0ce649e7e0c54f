"""Tables derived from groups of rows: statistics of sequences, their steps, and ranks."""

import numpy as np
import polars as pl

from synthcheck.sources.column import Column
from synthcheck.sources.containers import from_polars
from synthcheck.sources.table import Batch, DerivedTable, Field, Key, per_batch
from synthcheck.summaries.extent import floats
from synthcheck.summaries.keys import is_blank, key_ids


def _sequences(batch: Batch, key: Key, field: Field) -> pl.DataFrame:
    (ids,), _ = key_ids(batch, key)
    value = pl.Series(floats(batch, field), nan_to_null=True)
    frame, blank = pl.DataFrame({"key": ids, "value": value}), is_blank(batch, key)
    return frame.filter(pl.Series(~blank)) if blank.any() else frame


class PerSequence(DerivedTable):
    """One statistic, named as in Polars, of each sequence's values."""

    def __init__(self, key: Key, field: Field, statistic: str) -> None:
        super().__init__([field.name], (key,), (field,))
        self._statistic = statistic

    def column(self, batch: Batch, position: int) -> Column:
        sequences = _sequences(batch, self.keys[0], self.inputs[0]).group_by("key")
        return from_polars(sequences.agg(getattr(pl.col("value"), self._statistic)())["value"])


class Steps(DerivedTable):
    """The change from each value of a sequence to the one `lag` rows on. It needs ordered rows."""

    def __init__(self, key: Key, field: Field, lag: int, log: bool) -> None:
        super().__init__([field.name], (key,), (field,))
        self._lag, self._log = lag, log

    def column(self, batch: Batch, position: int) -> Column:
        frame = _sequences(batch, self.keys[0], self.inputs[0])
        ids, values = frame["key"].to_numpy(), frame["value"].to_numpy()
        if (ids[1:] < ids[:-1]).any():
            order = ids.argsort(kind="stable")
            ids, values = ids[order], values[order]
        with np.errstate(invalid="ignore", divide="ignore"):
            values = np.log(np.where(values > 0, values, np.nan)) if self._log else values
            steps = values[self._lag :] - values[: -self._lag]
        return Column(pl.Series(steps[ids[self._lag :] == ids[: -self._lag]], nan_to_null=True))


class Ranked(DerivedTable):
    """The ranks of two columns, over the rows that have both. Ties share their mean rank."""

    def __init__(self, first: Field, second: Field) -> None:
        everything = (first.table.field(-1),)
        super().__init__([first.name, second.name], (everything,), (first, second))

    def column(self, batch: Batch, position: int) -> Column:
        return Column(_complete(batch, *self.inputs).to_series(position).rank())


async def ranked(first: Field, second: Field) -> tuple[Field, Field]:
    """Give the ranks of two columns of a table."""
    ranks = Ranked(first, second)
    return ranks.field(0), ranks.field(1)


@per_batch
def _complete(batch: Batch, *fields: Field) -> pl.DataFrame:
    return pl.DataFrame({str(i): batch.column(f).flat() for i, f in enumerate(fields)}).drop_nulls()
