"""What holds for every exported metric."""

import itertools
import math
from collections import defaultdict
from statistics import fmean

import pandas as pd
import polars as pl
import pytest
from calls import CALLS, EVERY_CALL, EVERY_MODEL_CALL, MODEL_CALLS, ORDER_MATTERS, Data, exported
from tables import database, in_pandas, with_faults

from synthcheck import Check, limits
from synthcheck.columns.table import Batch, MemoryTable

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

REAL, SYNTHETIC = database(300, 1), database(260, 2, drift=0.5)
SYNTHETIC["people"] = with_faults(SYNTHETIC["people"])
METRICS = exported()
READS_NO_ROWS = {"single_table.TableStructure"}
ALL_CALLS = EVERY_CALL | EVERY_MODEL_CALL
every_call = pytest.mark.parametrize(("name", "take", "options"), ALL_CALLS.values(), ids=ALL_CALLS)


def item(frame, name):
    return frame[name]


def as_categories(frame):
    frame = frame.to_pandas()
    text = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
    return frame.astype({name: "category" for name in text if frame[name].dtype.kind != "M"})


CONTAINERS = {
    "pandas": (in_pandas, item),
    "nullable": (lambda frame: frame.to_pandas().convert_dtypes(), item),
    "pandas-arrow": (lambda frame: frame.to_pandas(use_pyarrow_extension_array=True), item),
    "objects": (lambda frame: frame.to_pandas().astype(object), item),
    "categories": (as_categories, item),
    "arrow": (pl.DataFrame.to_arrow, item),
    "numpy": (pl.DataFrame.clone, lambda frame, name: frame[name].to_numpy()),
    "lists": (pl.DataFrame.clone, lambda frame, name: frame[name].to_list()),
    "lazy": (pl.DataFrame.lazy, None),
}


def compute(name, take, options, real=(pl.DataFrame.clone, item), synthetic=None, tables=None):
    real_tables, synthetic_tables = tables or (REAL, SYNTHETIC)
    sides = take(Data(real_tables, *real)), take(Data(synthetic_tables, *(synthetic or real)))
    return METRICS[name].compute(*sides, **options)


def scores_of_parts(breakdown):
    """Give the scores that a breakdown lists. That of a database may list them table by table."""
    for part in breakdown.values():
        yield from [part["score"]] if "score" in part else scores_of_parts(part)


@pytest.fixture
def batches_read(monkeypatch):
    """For each table in a file, the rows of each batch from which a column was read."""
    batches, column = defaultdict(set), Batch.column

    def watched(batch, field):
        cells, table = column(batch, field), field.table
        if len(cells) and table.sources() == {table} and not isinstance(table, MemoryTable):
            batches[table].add(frozenset(batch.part(table).row_numbers().tolist()))
        return cells

    monkeypatch.setattr(Batch, "column", watched)
    return batches


def test_every_exported_metric_has_a_call():
    assert set(METRICS) == {*CALLS, *MODEL_CALLS, "single_table.EqualizedOddsImprovement"}


@every_call
def test_score_is_a_plain_float_that_breakdown_and_explain_repeat(name, take, options):
    metric = METRICS[name]
    sides = [take(Data(tables, pl.DataFrame.clone, item)) for tables in (REAL, SYNTHETIC)]
    score, check = metric.compute(*sides, **options), metric.explain(*sides, **options)
    assert type(score) is float
    assert metric.min_value <= score <= metric.max_value
    assert 0 <= metric.normalize(score) <= 1
    if (metric.min_value, metric.max_value) == (0, 1):
        assert metric.normalize(score) == score
    assert isinstance(check, Check)
    assert check.score == score
    assert check.message
    breakdown = metric.compute_breakdown(*sides, **options)
    if metric.by_parts:
        parts = [part for part in scores_of_parts(breakdown) if not math.isnan(part)]
        assert fmean(parts) == pytest.approx(score, abs=1e-12)
    else:
        assert breakdown["score"] == score


@every_call
def test_containers_change_nothing(name, take, options):
    wanted = compute(name, take, options)
    kinds = list(CONTAINERS)
    for real, synthetic in zip(kinds, kinds[1:] + kinds[:1], strict=True):
        found = compute(name, take, options, CONTAINERS[real], CONTAINERS[synthetic])
        assert found == pytest.approx(wanted, abs=1e-9), (real, synthetic)


@every_call
def test_row_order_matters_only_to_sequence_steps(name, take, options):
    shuffled = [
        {n: table.sample(fraction=1, shuffle=True, seed=3) for n, table in tables.items()}
        for tables in (REAL, SYNTHETIC)
    ]
    found, wanted = compute(name, take, options, tables=shuffled), compute(name, take, options)
    assert math.isclose(found, wanted, abs_tol=1e-9) != (name in ORDER_MATTERS)


@every_call
def test_batch_size_changes_nothing(name, take, options, tmp_path, batches_read):
    numbers = itertools.count()

    def file(frame):
        frame.write_parquet(path := tmp_path / f"{next(numbers)}.parquet")
        return pl.scan_parquet(path)

    tables = {n: file(pl.from_pandas(o)) for n, o in options.items() if isinstance(o, pd.DataFrame)}
    with limits(memory="20KB"):
        found = compute(name, take, options | tables, (file, None))
    assert bool(batches_read) != (name in READS_NO_ROWS)
    for table, batches in batches_read.items():
        height = table._scan.frame.collect().height
        assert max(map(len, batches)) < height, f"One batch had all of {table.label}."
    assert found == pytest.approx(compute(name, take, options), abs=1e-9, rel=1e-8)


@every_call
def test_inputs_are_untouched(name, take, options):
    handed = []

    def keep(frame):
        handed.append((frame := in_pandas(frame), frame.copy(deep=True)))
        return frame

    compute(name, take, options, (keep, item))
    for frame, copy in handed:
        pd.testing.assert_frame_equal(frame, copy)
