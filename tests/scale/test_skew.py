"""Equal rows, huge families and long text are streamed in bounded parts, with the same result."""

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
from support import check_of
from tables import assert_same_result

from synthcheck import evaluate
from synthcheck.engine import limits, run, shuffle, spills
from synthcheck.errors import InputError
from synthcheck.sources import parquet_stream
from synthcheck.sources.opening import open_table
from synthcheck.summaries.counts import values
from synthcheck.summaries.rows.sample import SeededSample

ROWS = 3000


@pytest.fixture
def pooled(monkeypatch):
    """Pool equal rows from a small number on, and list the size of each part of a bucket."""
    sizes, part = [], shuffle._part
    monkeypatch.setattr(shuffle, "EQUAL_ROWS_KEPT", 50)
    monkeypatch.setattr(shuffle, "_part", lambda s, f: sizes.append(len(f)) or part(s, f))
    return sizes


def alike(seed):
    random = np.random.default_rng(seed)
    odd = random.random(ROWS) < 0.05
    numbers = np.where(odd, random.normal(size=ROWS), 1.5)
    return pl.DataFrame({"x": numbers, "kind": np.where(odd, "odd", "usual")})


def saved(table, path):
    path.parent.mkdir(exist_ok=True)
    table.write_parquet(path)
    return path


def findings(result):
    return [(c.metric, c.status, c.failed_rows, pytest.approx(c.score)) for c in result.checks]


def test_nearly_identical_rows(pooled, tmp_path):
    paths = [saved(alike(seed), tmp_path / f"{seed}.parquet") for seed in (1, 2)]
    whole = evaluate(*paths, only="privacy")
    assert findings(evaluate(*paths, only="privacy", memory="200KB")) == findings(whole)
    assert 0 < max(pooled) < ROWS / 4


def test_a_sample_draws_each_pooled_row(pooled, tmp_path):
    path = saved(alike(1), tmp_path / "table.parquet")
    whole = run(SeededSample(open_table(path, "real").fields(), 500))
    with limits(memory="200KB"):
        streamed = run(SeededSample(open_table(path, "real").fields(), 500))
    assert streamed.draws.tolist() == whole.draws.tolist()
    assert streamed.columns[0].equals(whole.columns[0])
    assert 0 < max(pooled) < ROWS / 4


def test_one_parent_with_most_of_the_children(pooled, tmp_path):
    for side, share in (("real", 0.8), ("synthetic", 0.9)):
        random = np.random.default_rng(0)
        parents = np.where(random.random(ROWS) < share, 5, random.integers(0, 40, ROWS))
        users = pl.DataFrame({"user_id": range(40), "income": random.random(40) * share})
        saved(users, tmp_path / side / "users.parquet")
        amounts = {"amount": random.random(ROWS) * share, "items": random.poisson(30, ROWS)}
        orders = pl.DataFrame({"order_id": range(ROWS), "user_id": parents, **amounts})
        saved(orders, tmp_path / side / "orders.parquet")
    sides = tmp_path / "real", tmp_path / "synthetic"
    assert findings(evaluate(*sides, memory="200KB")) == findings(evaluate(*sides))
    assert 0 < max(pooled) < ROWS / 4


def test_long_text_is_read_page_by_page(monkeypatch, tmp_path):
    monkeypatch.setattr(values, "MOST_BYTES", 10_000)
    paths = tmp_path / "real.parquet", tmp_path / "synthetic.parquet"
    for seed, path in enumerate(paths):
        note = pl.when(pl.int_range(ROWS) % 9 > 0).then(pl.format("{} " + "word " * 40, "x"))
        table = pl.DataFrame({"x": np.random.default_rng(seed).normal(size=ROWS)})
        pq.write_table(table.select(note.alias("note"), "x").to_arrow(), path, row_group_size=1700)
    whole = evaluate(*paths, only="validity,quality,privacy")
    monkeypatch.setattr(parquet_stream, "LARGEST_CHUNK", 1000)
    assert_same_result(evaluate(*paths, only="validity,quality,privacy", memory="1MB"), whole)


@pytest.mark.parametrize("copies", [0, 7, 1500])
def test_only_the_rows_that_repeat_are_shuffled(copies, pooled, tmp_path):
    real, synthetic = (pl.DataFrame(np.random.default_rng(n).random((ROWS, 6))) for n in (1, 2))
    real = pl.concat([real, real[5:8]])
    synthetic = pl.concat([synthetic[copies:], real[:copies]]).sample(ROWS, shuffle=True, seed=0)
    paths = [saved(t, tmp_path / f"{n}.parquet") for n, t in enumerate((real, synthetic))]
    streamed = evaluate(*paths, only="privacy", memory="500KB")
    assert_same_result(streamed, evaluate(*paths, only="privacy"))
    assert (check_of(streamed, "ExactCopies").failed_rows or 0) == copies
    assert copies > 7 or sum(pooled) < ROWS / 10


def test_a_sequence_too_long_for_the_budget_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(spills, "SPARE_BYTES", 0)
    random = np.random.default_rng(0)
    patients = np.where(random.random(ROWS) < 0.9, 5, random.integers(0, 40, ROWS))
    visits = pl.DataFrame({"patient_id": patients, "time": range(ROWS), "x": random.random(ROWS)})
    path = saved(visits, tmp_path / "visits.parquet")
    with pytest.raises(
        InputError, match=r"visits.parquet have the same 'patient_id'.*--memory 1GB"
    ):
        evaluate(path, path, only="quality", memory="200KB")
    assert evaluate(path, path, only="quality", memory="1GB").passed
