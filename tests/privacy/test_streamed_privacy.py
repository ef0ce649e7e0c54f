import numpy as np
import polars as pl
import pytest

from synthcheck import evaluate
from synthcheck.errors import InputError
from synthcheck.single_table import DCRBaselineProtection, NewRowSynthesis


def people(seed, rows):
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "id": [f"P{number:06}" for number in range(rows)],
            "email": [f"user{number}@example.org" for number in random.integers(0, 10**5, rows)],
            "plan": random.choice(["free", "pro", "team"], rows),
            "age": random.integers(18, 90, rows),
            "spend": np.where(random.random(rows) < 0.2, np.nan, random.integers(0, 60, rows) / 2),
        }
    ).fill_nan(None)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_small_batches_give_the_checks_of_one_batch(tmp_path, suffix):
    real = people(1, 2000)
    tables = real, pl.concat([people(2, 1500), real.tail(700)]), people(3, 900)
    files = [tmp_path / f"{name}.{suffix}" for name in ("real", "synthetic", "holdout")]
    for table, file in zip(tables, files, strict=True):
        getattr(table, f"write_{suffix}")(file)
    whole, streamed = (
        evaluate(*files[:2], holdout=files[2], only="privacy", memory=memory).checks
        for memory in (None, "400KB")
    )
    failed = {check.metric for check in whole if check.status == "fail"}
    assert failed >= {"ExactCopies", "NearCopies", "IdentifierReuse"}
    assert streamed == whole
    assert [list(check.rows) for check in streamed] == [list(check.rows) for check in whole]


@pytest.mark.parametrize("metric", [DCRBaselineProtection, NewRowSynthesis])
def test_a_metric_that_holds_its_tables_refuses_a_huge_file(tmp_path, metric):
    zeros = pl.zeros(1_000_100, pl.Int8, eager=True)
    table = pl.DataFrame({f"c{number}": zeros for number in range(50)})
    table.write_parquet(tmp_path / "large.parquet")
    with pytest.raises(InputError, match="holds its tables in memory"):
        metric.compute(table.head(5), tmp_path / "large.parquet")
