"""The seeded sample depends on the rows' values and the seed, and on nothing else."""

import datetime as dt
from functools import reduce

import numpy as np
import polars as pl
import pytest

from synthcheck.columns.table import Batch, MemoryTable
from synthcheck.engine.passes import Passes
from synthcheck.engine.planner import run
from synthcheck.sources.opening import open_table
from synthcheck.summaries.rows.sample import SeededSample

RANDOM = np.random.default_rng(0)
DISTINCT = pl.DataFrame(
    {
        "count": RANDOM.choice([0, 1, 2, 70, None], 900).tolist(),
        "amount": RANDOM.normal(size=900).round(1),
        "city": RANDOM.choice(["Oslo", "São Paulo, the largest", None], 900).tolist(),
        "flag": RANDOM.random(900) < 0.5,
        "day": [dt.datetime(2024, 1, day) for day in RANDOM.integers(1, 4, 900)],
    }
)
TABLE = pl.concat([DISTINCT, DISTINCT[[0] * 300], DISTINCT[:100]])


def sample(data, size=200, seed=0, memory=None):
    table = open_table(data, "the table")
    found = run(_ask(SeededSample(table.fields(), size, seed)), Passes(memory=memory))
    return pl.DataFrame(dict(zip(table.names, found.columns, strict=True))), found.positions


async def _ask(request):
    return await request


def test_the_positions_are_those_of_the_sampled_rows():
    rows, positions = sample(TABLE)
    assert len(set(positions)) == 200
    assert rows.rows() == TABLE[positions].rows()


@pytest.mark.parametrize("height", [0, 1, 150])
def test_a_small_table_is_taken_whole(height):
    assert sorted(sample(TABLE[:height])[1]) == list(range(height))


def test_a_smaller_sample_is_the_start_of_a_larger_one():
    assert sample(TABLE, 50)[1].tolist() == sample(TABLE)[1][:50].tolist()


def test_another_seed_gives_an_independent_sample():
    assert 10 < len(set(sample(TABLE)[1]) & set(sample(TABLE, seed=1)[1])) < 60


def test_row_order_changes_nothing():
    assert sample(TABLE.sample(fraction=1, shuffle=True, seed=1))[0].equals(sample(TABLE)[0])


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table.select(table.columns[::-1]),
        lambda table: table.to_pandas(),
        lambda table: table.to_arrow(),
        lambda table: table.lazy(),
        lambda table: table.cast({"count": pl.UInt8, "city": pl.Categorical}),
        lambda table: table.cast({"count": pl.Float32, "day": pl.Datetime("ns")}),
    ],
    ids=["column order", "pandas", "arrow", "lazy", "narrow", "floats and nanoseconds"],
)
def test_storage_changes_nothing(convert):
    assert sample(convert(TABLE))[1].tolist() == sample(TABLE)[1].tolist()


@pytest.mark.parametrize("memory", [100_000, 400_000])
def test_batch_size_changes_nothing(memory, tmp_path, monkeypatch):
    wanted, positions = sample(TABLE)
    TABLE.write_parquet(path := tmp_path / "table.parquet")
    batches, fill = [], SeededSample.fill
    monkeypatch.setattr(SeededSample, "fill", lambda *args: batches.append(1) or fill(*args))
    rows, streamed = sample(path, memory=memory)
    assert len(batches) > 1
    assert rows.equals(wanted)
    assert streamed.tolist() == positions.tolist()


def test_partitions_without_row_order_give_the_same_rows_and_no_positions():
    def unordered(frame):
        return MemoryTable(frame.columns, frame.to_series, len(frame), "", numbers=lambda: None)

    table = unordered(TABLE)
    request = SeededSample(table.fields(), 200)
    parts = TABLE.reverse().partition_by("city", "flag")
    found = reduce(request.merge, (request.fill(Batch({table: unordered(p)})) for p in parts))
    assert found.positions is None
    assert list(zip(*found.columns, strict=True)) == sample(TABLE)[0].rows()


def test_each_occurrence_of_a_repeated_row_is_as_likely_as_any_other_row():
    table = pl.DataFrame({"x": [0] * 5000 + list(range(1, 5001))})
    samples = np.array([sample(table, 500, seed)[1] for seed in range(40)])
    repeated = (samples < 5000).sum(axis=1)
    assert abs(repeated - 250).max() < 50
    assert 6 < repeated.std() < 16
    assert abs(np.bincount(samples.ravel() // 1000) - 2000).max() < 180


def test_integers_that_no_float_tells_apart_are_different_rows():
    table = pl.DataFrame({"x": [2**62 + step for step in range(100)]})
    assert sample(table, 10)[0].equals(sample(table.reverse(), 10)[0])
