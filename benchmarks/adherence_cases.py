"""CategoryAdherence, beside SDMetrics and beside hand-written queries."""

import tempfile
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.case import Case, Sides
from benchmarks.data import as_pandas, category
from benchmarks.timing import best_time
from synthcheck.single_column import CategoryAdherence

ROWS = 10_000_000


@cache
def columns(rows, levels=50, invented=False, stem="value"):
    sides = []
    for seed in (1, 2):
        random = np.random.default_rng(seed)
        sides.append(category(random, random.random(rows), levels, stem).rename("x"))
    if invented:
        sides[1] = sides[1].scatter(range(0, rows, 1000), f"{stem}_1 ")
    return sides


def against_sdmetrics(rows, convert):
    from sdmetrics.single_column import CategoryAdherence as Peer

    sides = [convert(column) for column in columns(rows, invented=True)]
    return Sides(partial(CategoryAdherence.compute, *sides), partial(Peer.compute, *sides))


def read(column):
    return as_pandas(column.to_frame())["x"]


def own_objects(column):
    import pandas as pd

    return pd.Series(column.to_list(), dtype=object)


def queries(real, synthetic):
    """Ways to write the metric by hand on two lazy frames. The fastest one is the peer."""
    x = pl.col("x")

    def is_in(engine):
        valid = real.select(x.unique()).collect(engine=engine).to_series()
        share = x.is_in(valid.implode(), nulls_equal=True).mean()
        return synthetic.select(share).collect(engine=engine).item()

    def by_counts():
        valid = real.group_by(x).agg().with_columns(valid=True)
        counts = synthetic.group_by(x).len().join(valid, on="x", how="left", nulls_equal=True)
        share = pl.col("len").filter("valid").sum() / pl.col("len").sum()
        return counts.select(share).collect(engine="streaming").item()

    def by_filter():
        valid = real.select(x.unique()).collect(engine="streaming").to_series()
        frames = synthetic.filter(~x.is_in(valid.implode())), synthetic
        invalid, rows = pl.collect_all([f.select(pl.len()) for f in frames], engine="streaming")
        return 1 - invalid.item() / rows.item()

    return [partial(is_in, "streaming"), partial(is_in, "in-memory"), by_counts, by_filter]


def against_queries(levels, invented, stem, parquet):
    import duckdb

    sides = columns(ROWS, levels, invented, stem)
    frames = [side.to_frame().lazy() for side in sides]
    by_hand = []
    if parquet:
        folder = tempfile.TemporaryDirectory()
        sides = [Path(folder.name, f"{number}.parquet") for number in (0, 1)]
        for frame, path in zip(frames, sides, strict=True):
            frame.sink_parquet(path)
        frames = list(map(pl.scan_parquet, sides))
        sql = """select sum(n) filter (x in (select distinct x from read_parquet(?))) / sum(n)
                 from (select x, count(*) as n from read_parquet(?) group by x)"""
        by_hand.append(lambda keep=folder: duckdb.execute(sql, list(map(str, sides))).fetchone()[0])
    by_hand += queries(*frames)
    best = min(by_hand, key=lambda query: best_time(query)[0])
    ours = partial(CategoryAdherence.compute, *sides)
    return Sides(
        lambda keep=by_hand: ours(), best, peer="Polars or DuckDB" if parquet else "Polars"
    )


def cases():
    def case(label, convert, target, rows=ROWS):
        return Case(
            f"CategoryAdherence, {label}", partial(against_sdmetrics, rows, convert), target
        )

    found = [
        case("10M, pandas objects from read_csv", read, 10),
        case("10M, every cell its own object", own_objects, 2),
        case("10M, category dtype", lambda column: read(column).astype("category"), 4),
        case("10M, Arrow-backed strings", lambda c: read(c).astype("string[pyarrow]"), 4),
        case("1,000, pandas objects", read, 1, rows=1000),
    ]
    labels = {
        "50 values": (50, "value"),
        "5,000 values": (5000, "value"),
        "50 long values": (50, "a label of several words"),
    }
    for container, label, invented in product(("Polars", "Parquet"), labels, (False, True)):
        name = f"CategoryAdherence, 10M, {container}, {label}" + ", one invented" * invented
        levels, stem = labels[label]
        prepare = partial(against_queries, levels, invented, stem, container == "Parquet")
        found.append(Case(name, prepare, 0.8))
    return found
