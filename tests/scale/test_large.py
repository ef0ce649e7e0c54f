"""The shortcuts that only large data takes give what plain counting does."""

import math
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import check_of
from tables import ONE_TABLE, in_pandas, people
from threadpoolctl import threadpool_info, threadpool_limits

import synthcheck
from synthcheck.column_pairs import ContingencySimilarity
from synthcheck.errors import InputError
from synthcheck.reports import QualityReport
from synthcheck.single_column import CategoryAdherence, SequenceLengthSimilarity

ROWS = 600_000
SHORT = ["", "a", "a\0", "ab", "\u00e9", "\U0001f600", "twelve bytes", "NA"]
LONG = ["thirteen byte", "thirteen bytf", "a label that is far longer than a view"]


def drawn(random, values):
    return pl.Series("x", values, pl.String).gather(random.integers(0, len(values), ROWS))


def chunked(column, _):
    padded = pl.concat([column[:7], column[:200_000], column[200_000:].rechunk()], rechunk=False)
    return padded[7:]


def parquet(**options):
    def save(column, path):
        column.to_frame().write_parquet(path, row_group_size=70_000, **options)
        return path

    return save


FORMS = {
    "chunks": chunked,
    "cut text": lambda column, _: (column + "tail").str.strip_suffix("tail"),
    "objects": lambda column, _: pd.Series(column.to_list(), dtype=object),
    "Parquet": parquet(),
    "Parquet without statistics": parquet(statistics=False),
    "PyArrow's Parquet": parquet(use_pyarrow=True),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(4))
def test_values_are_found_wherever_they_stand(form, seed, tmp_path):
    random = np.random.default_rng(seed)
    values = [*SHORT, *LONG * (seed % 2), *(f"v{n}" for n in range(9))]
    values = [values[place] for place in random.permutation(len(values))]
    late, invented = values[:seed], values[seed : 2 * seed + 2]
    usual = [value for value in values if value not in late + invented]
    real = drawn(random, usual + [None] * (seed == 1))
    real = real.scatter([100_000, 550_000, ROWS - 1][:seed], late) if late else real
    synthetic = drawn(random, [*values, None])
    known = set(real)
    wrong = [row for row, value in enumerate(synthetic) if value not in known]
    sides = [FORMS[form](c, tmp_path / f"{n}.parquet") for n, c in enumerate((real, synthetic))]
    check = CategoryAdherence.explain(*sides)
    assert (check.score, check.rows) == ((ROWS - len(wrong)) / ROWS, wrong)
    with synthcheck.limits(memory="50MB"):
        assert CategoryAdherence.compute(*sides) == check.score


def test_keys_in_runs_are_counted_when_the_runs_come_back():
    keys = np.repeat(np.arange(2000) % 700, np.arange(2000) % 150 + 1)
    assert SequenceLengthSimilarity.compute(keys, np.random.default_rng(0).permutation(keys)) == 1


@pytest.mark.parametrize("memory", ["5GB", "30MB"])
def test_weak_pairs_keep_their_association_and_strong_ones_their_score(memory):
    real, synthetic = people(120_000, 1, cities=300), people(110_000, 2, drift=0.3, cities=300)
    report = QualityReport()
    with synthcheck.limits(memory=memory):
        report.generate(real.lazy(), synthetic.lazy(), ONE_TABLE, verbose=False)
    details = report.get_details("Column Pair Trends").set_index(["Column 1", "Column 2"])
    frames = in_pandas(real).astype(str), in_pandas(synthetic).astype(str)
    for names, strong in ((("plan", "active"), True), (("city", "code"), False)):
        table = pd.crosstab(*(frames[0][name].fillna("") for name in names)).to_numpy()
        total = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum()
        row = details.loc[names]
        assert row["Real Association"] == pytest.approx(
            ((total - 1) / (min(table.shape) - 1)) ** 0.5
        )
        assert row["Meets Threshold?"] == strong == (not np.isnan(row["Score"]))
    shares = [frame.value_counts(["plan", "active"], normalize=True) for frame in frames]
    assert details.Score["plan", "active"] == pytest.approx(np.minimum(*shares).sum())


def test_a_pair_with_millions_of_cells():
    rows = 30_000

    def side(seed):
        first = np.random.default_rng(seed).integers(0, 4000, rows)
        return pl.DataFrame({"a": first, "b": (first + np.arange(rows) % 40) % 4000})

    real, synthetic = side(1), side(2)
    both = real.group_by("a", "b").len().join(synthetic.group_by("a", "b").len(), on=["a", "b"])
    wanted = both.select(pl.min_horizontal("len", "len_right").sum()).item() / rows
    found = ContingencySimilarity.compute(real, synthetic, real_association_threshold=0.01)
    assert found == pytest.approx(wanted)


def test_a_pair_whose_one_row_is_as_wide_as_16_bits():
    table = pl.DataFrame({"a": np.zeros(2**16, int), "b": np.arange(2**16)})
    metadata = {"columns": {name: {"sdtype": "categorical"} for name in table.columns}}
    result = synthcheck.evaluate(table[:30_000], table[30_000:], metadata, only="quality")
    assert check_of(result, "ContingencySimilarity", "a", "b").score == 0


def test_a_report_keeps_little_for_each_pair_of_sparse_columns():
    rows, columns = 20_000, 16
    random = np.random.default_rng(0)
    sides = [pl.DataFrame(random.integers(0, 1500, (rows, columns))) for _ in range(2)]
    metadata = {"columns": {name: {"sdtype": "categorical"} for name in sides[0].columns}}
    report = QualityReport()
    report.real_association_threshold = 0
    report.generate(sides[0][:9], sides[1][:9], metadata, verbose=False)  # Imports are not counted.
    tracemalloc.start()
    try:
        report.generate(*sides, metadata, verbose=False)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 16 * rows * math.comb(columns, 2)


def test_of_several_errors_the_first_is_raised_every_time(tmp_path):
    words = pl.Series(["one", "two"]).gather(np.arange(200_000) % 2)
    for name in ("real", "synthetic"):
        pl.DataFrame({"x": words}).write_parquet(path := tmp_path / f"{name}.parquet")
        content = bytearray(path.read_bytes())
        content[4:60] = bytes(56)
        path.write_bytes(content)
    for _ in range(5):
        with pytest.raises(InputError, match=r"real\.parquet"):
            synthcheck.single_column.TVComplement.compute(*sorted(tmp_path.iterdir()))


def test_overlapping_runs_leave_blas_as_it_was():
    table = people(120_000, 1).select("age", "income")
    started, joined, left = threading.Event(), threading.Event(), threading.Event()

    def run(sign, awaited):
        def progress(number, done):
            if number:
                sign.set()
                assert awaited.wait(60)

        return synthcheck.evaluate(table, table, only="quality", progress=progress).scores

    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        before = threadpool_info()
        first = pool.submit(run, started, joined)
        assert started.wait(60)
        second = pool.submit(run, joined, left)
        assert first.result() == {"quality": 1}
        left.set()
        assert second.result() == {"quality": 1}
        assert threadpool_info()[: len(before)] == before
