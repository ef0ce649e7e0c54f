"""CategoryAdherence, beside SDMetrics and beside hand-written queries."""

import tempfile
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.case import Case, Sides
from benchmarks.data import as_pandas, category, label
from benchmarks.timing import best_time
from synthcheck.single_column import CategoryAdherence

ROWS = 10_000_000


@cache
def columns(rows, levels=50, invented=False, stem="value"):
    """Without a `stem`, the labels are accented and skewed, and some cells are missing."""
    sides = []
    for seed in (1, 2):
        random = np.random.default_rng(seed)
        if stem is None:
            drawn = label(random, rows, levels).set(pl.Series(random.random(rows) < 0.03), None)
        else:
            drawn = category(random, random.random(rows), levels, stem)
        sides.append(drawn.rename("x"))
    if invented:
        sides[1] = sides[1].scatter(range(0, rows, 1000), f"{stem}_1 ")
    return sides


def against_sdmetrics(rows, convert, stem):
    from sdmetrics.single_column import CategoryAdherence as Peer

    sides = [convert(column) for column in columns(rows, invented=True, stem=stem)]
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
        frames = synthetic.filter(~x.is_in(valid.implode(), nulls_equal=True)), synthetic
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
        sql = """select sum(n) filter (x is null or x in (select distinct x from read_parquet(?)))
                 / sum(n) from (select x, count(*) as n from read_parquet(?) group by x)"""
        by_hand.append(lambda keep=folder: duckdb.execute(sql, list(map(str, sides))).fetchone()[0])
    by_hand += queries(*frames)
    best = min(by_hand, key=lambda query: best_time(query)[0])
    ours = partial(CategoryAdherence.compute, *sides)
    return Sides(
        lambda keep=by_hand: ours(), best, peer="Polars or DuckDB" if parquet else "Polars"
    )


def arrow_backed(column):
    return read(column).astype("string[pyarrow]")


def cases():
    def case(name, convert, target, rows=ROWS, stem="value"):
        prepare = partial(against_sdmetrics, rows, convert, stem)
        return Case(f"CategoryAdherence, {name}", prepare, target)

    found = [
        case("10M, pandas objects from read_csv", read, 10),
        case("10M, every cell its own object", own_objects, 2),
        case("10M, category dtype", lambda column: read(column).astype("category"), 4),
        case("10M, Arrow-backed strings", arrow_backed, 6),
        case("10M, Arrow-backed strings, untidy", arrow_backed, 6, stem=None),
        case("1,000, pandas objects", read, 1.5, rows=1000),
        case("1,000, pandas objects, untidy", read, 1.5, rows=1000, stem=None),
    ]
    kinds = {
        "50 values": (50, "value"),
        "5,000 values": (5000, "value"),
        "50 long values": (50, "a label of several words"),
        "50 untidy values": (50, None),
    }
    for container, kind, invented in product(("Polars", "Parquet"), kinds, (False, True)):
        name = f"CategoryAdherence, 10M, {container}, {kind}" + ", one invented" * invented
        levels, stem = kinds[kind]
        prepare = partial(against_queries, levels, invented, stem, container == "Parquet")
        found.append(Case(name, prepare, 2))
    return found
