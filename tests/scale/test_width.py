"""Wide tables: their pairs are worked on as arrays, up to a stated width."""

import numpy as np
import polars as pl
import pytest
from tables import wide

from synthcheck import evaluate
from synthcheck.checks.quality.pairs import base
from synthcheck.errors import InputError


def figures(result):
    return [
        (c.metric, *c.columns, c.status, c.message, c.counted, c.score, c.expected, c.severity)
        for c in result.checks
    ]


@pytest.mark.parametrize("options", [{}, {"memory": "1MB"}], ids=["loaded", "streamed"])
@pytest.mark.parametrize("key", [None, "person"])
def test_stacks_give_what_single_pairs_give(monkeypatch, tmp_path, key, options):
    real = wide(400, 12, 1).with_columns(person=pl.int_range(400) // 4)
    synthetic = wide(300, 12, 2).with_columns(
        pl.col("c0", "c2").shuffle(0), c4=1.5, person=pl.int_range(300) // 4
    )
    paths = tmp_path / "real.parquet", tmp_path / "synthetic.parquet"
    real.write_parquet(paths[0])
    synthetic.drop("c7").write_parquet(paths[1])
    columns = {
        name: {"sdtype": "numerical" if dtype.is_float() else "categorical"}
        for name, dtype in real.schema.items()
    }
    metadata = {"columns": columns | {"person": {"sdtype": "id"}}}
    metadata |= {"sequence_key": key} if key else {}
    single = evaluate(*paths, metadata, only="quality")
    monkeypatch.setattr(base, "FEWEST_STACKED", 1)
    stacked = evaluate(*paths, metadata, only="quality", **options)
    assert any(len(check.columns) == 2 for check in single.findings if check.score)
    assert figures(stacked) == [pytest.approx(each) for each in figures(single)]


def test_too_many_pairs_are_refused_with_a_way_forward():
    table = pl.DataFrame(np.zeros((3, 1025)))
    with pytest.raises(InputError, match=r"1,025 columns.*limit is 1,024.*fewer columns"):
        evaluate(table, table)
    fewer = {"columns": {"column_0": {"sdtype": "numerical"}}}
    assert evaluate(table, table, fewer, only="quality").checks


def test_large_tables_in_waves_give_the_same_result(monkeypatch):
    def table(seed, levels):
        codes = np.random.default_rng(seed).integers(0, levels, (4, 2000))
        codes[1] = codes[0] if seed == 1 else codes[1]
        return pl.DataFrame(codes, orient="col").select(pl.all().cast(pl.String) + "x")

    sides = table(1, 70), table(2, 72)
    together = evaluate(*sides, only="quality")
    monkeypatch.setattr(base, "CELLS_PER_WAVE", 1)
    assert figures(evaluate(*sides, only="quality", memory="1KB")) == figures(together)
