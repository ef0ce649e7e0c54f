"""Constant columns, repeated rows and tables that are too small to judge."""

import json
import re

import numpy as np
import polars as pl
import pytest
from support import check_of
from tables import DATABASE, ONE_TABLE, database, in_pandas, people

from synthcheck import evaluate

METRICS = ("ConstantColumn", "RepeatedRows", "SampleSize")
ROW = pl.int_range(pl.len())


def quality(real, synthetic, metadata=None, **options):
    return evaluate(real, synthetic, metadata, only="quality", **options)


def findings(result):
    return [c for c in result.checks if c.metric in METRICS and c.is_finding]


def described(**sdtypes):
    return {"columns": {name: {"sdtype": sdtype} for name, sdtype in sdtypes.items()}}


def constant_check(real, synthetic, sdtype, **options):
    sides = (pl.DataFrame({"a": side}) for side in (real, synthetic))
    return check_of(quality(*sides, described(a=sdtype), **options), "ConstantColumn", "a")


def repeats_check(real, synthetic, metadata=ONE_TABLE):
    return check_of(quality(real, synthetic, metadata), "RepeatedRows")


def numbers_in(message):
    return [int(text.replace(",", "")) for text in re.findall(r"\d[\d,]*", message)]


@pytest.mark.parametrize(
    ("real", "synthetic", "sdtype", "words"),
    [
        (np.arange(50_000) < 200, [False] * 50_000, "boolean", "False, but 200 of 50,000 real"),
        (np.maximum(np.arange(2e4) - 19_699, 0), [0.0] * 20_000, "numerical", "300 of 20,000"),
        (np.arange(500.0), [0.3, 0.1 + 0.2] * 250, "numerical", "500 different values"),
        (np.arange(500), [7, None] * 250, "numerical", "with a value"),
        (np.arange(2990) % 26, [3] * 2990, "id", "holds 3, but the real column has 26"),
        ([f"town{i % 400}" for i in range(2000)], ["x"] * 2000, "city", "400 different"),
        ([f"note {i} here" for i in range(500)], ["lorem ipsum"] * 500, "text", "'lorem ipsum'"),
        (["Y"] * 50 + [None] * 450, ["Y"] * 500, "categorical", "450 of 500 real rows are empty"),
    ],
)
def test_a_constant_column_fails(real, synthetic, sdtype, words):
    check = constant_check(real, synthetic, sdtype)
    assert (check.status, check.sweeping) == ("fail", True)
    assert words in check.message
    assert check.advice


def test_an_emptied_column_fails():
    real = people(1000, 1).with_columns(joined=pl.when(ROW % 100 > 0).then("joined"))
    result = quality(real, people(1000, 2).with_columns(joined=None), ONE_TABLE)
    (check,) = findings(result)
    assert (result.verdict, check.columns) == ("failed", ["joined"])
    assert "empty in every synthetic row, but 990 of 1,000 real rows" in check.message


@pytest.mark.parametrize(
    ("real", "synthetic"),
    [
        ([1] * 2 + [0] * 998, [0] * 1000),
        ([1] * 200 + [0] * 49_800, [0] * 100),
        ([5] * 1000, [5] * 1000),
        ([1, 2] + [None] * 998, [None] * 1000),
        (list(range(1000)), [4]),
    ],
)
def test_a_column_may_be_as_constant_as_fresh_data(real, synthetic):
    assert constant_check(real, synthetic, "numerical").status == "pass"


def test_a_column_of_sequences_is_judged_by_sequences():
    def visits(patients, smokers):
        patient = np.arange(patients * 50) // 50
        return pl.DataFrame({"patient": patient, "smoker": patient < smokers})

    metadata = described(patient="id", smoker="boolean") | {"sequence_key": "patient"}
    assert not findings(quality(visits(40, 2), visits(40, 0), metadata))
    result = quality(visits(400, 40), visits(400, 0), metadata)
    assert check_of(result, "ConstantColumn", "smoker").status == "fail"


def test_a_rare_real_value_is_not_named():
    real, synthetic = [f"Person {i} Lovelace" for i in range(300)], ["Person 7 Lovelace"] * 300
    assert "Lovelace" not in json.dumps(constant_check(real, synthetic, "text").to_dict())
    assert "Lovelace" in constant_check(real, synthetic, "text", reveal=True).message


def test_a_constant_foreign_key_fails():
    synthetic = database(300, 2)
    synthetic["orders"] = synthetic["orders"].with_columns(person_id=600)
    (check,) = findings(quality(database(300, 1), synthetic, DATABASE))
    assert (check.metric, check.columns, check.status) == ("ConstantColumn", ["person_id"], "fail")


def test_nothing_is_planned_for_what_is_absent_or_not_described():
    real = people(200, 1).with_columns(other=ROW)
    result = quality(real, people(200, 2).drop("age").with_columns(other=0), ONE_TABLE)
    assert not [c for c in result.checks if c.metric in METRICS and {"age", "other"} & {*c.columns}]
    assert not [c for c in quality(real, real.clear(), ONE_TABLE).checks if c.metric in METRICS]


@pytest.mark.parametrize("real_rows", [1000, 4000, 40_000])
@pytest.mark.parametrize(("distinct", "times"), [(1, 5000), (4000, 6)])
def test_a_table_of_repeats_fails_even_with_fresh_keys(real_rows, distinct, times):
    synthetic = pl.concat([people(4000, 2).head(distinct)] * times).with_columns(id=ROW)
    check = repeats_check(people(real_rows, 1), synthetic)
    assert (check.status, check.sweeping) == ("fail", True)
    assert numbers_in(check.message)[:2] == [distinct * (times - 1), distinct * times]


def test_made_up_names_do_not_hide_repeats():
    real, synthetic = (
        side.with_columns(email=pl.format("p{}@example.org", ROW), id=ROW)
        for side in (people(2000, 1), pl.concat([people(400, 2)] * 5))
    )
    check = repeats_check(real, synthetic, None)
    assert check.status == "fail"
    assert "apart from 'email'" in check.message


def test_one_frequent_row_warns():
    synthetic = pl.concat([people(2450, 2), *[people(9, 3).head(1)] * 50]).with_columns(id=ROW)
    check = repeats_check(people(2500, 1), synthetic)
    assert (check.status, check.sweeping) == ("warn", False)
    assert "One row occurs 50 times, which is 2.0% of the table" in check.message


def test_a_constant_column_is_not_blamed_on_the_rows():
    real, synthetic = (people(3000, seed).select("plan", "code", "noise") for seed in (1, 2))
    (check,) = findings(quality(real, synthetic.with_columns(noise=0.0)))
    assert check.metric == "ConstantColumn"


@pytest.mark.parametrize(("n", "m"), [(2000, 2000), (300, 6000), (6000, 300)])
@pytest.mark.parametrize("columns", [("plan", "active"), ("plan", "city", "code", "age")])
def test_natural_repeats_pass(n, m, columns):
    for seed in range(3):
        assert not findings(quality(people(n, seed).select(columns), people(m, 9).select(columns)))


@pytest.mark.parametrize(("n", "m"), [(3000, 150), (150, 3000)])
def test_children_repeat_at_one_rate_in_a_database_of_any_size(n, m):
    real, synthetic = (
        side | {"orders": side["orders"].with_columns(amount=1.0)}
        for side in (database(n, 1), database(m, 2))
    )
    assert not findings(quality(real, synthetic, DATABASE))


@pytest.mark.parametrize("seed", range(12))
def test_the_words_on_repeats_agree_with_the_numbers(seed):
    random = np.random.default_rng(seed)
    n, m = random.integers(100, 3000, 2)
    real, synthetic = (
        pl.DataFrame({"a": random.integers(0, 10 ** random.uniform(1, 5), rows) / 7})
        for rows in (n, m)
    )
    check = repeats_check(real, synthetic, described(a="numerical"))
    details = check.details
    assert details["repeats"] == m - synthetic.n_unique()
    assert details["commonest"] == synthetic["a"].value_counts()["count"].max()
    if "expect" in check.message:
        said = [*numbers_in(check.message), 0][:3]
        assert said == [details["repeats"], m, details["expected_repeats"]]
        assert not check.is_finding or details["repeats"] > details["expected_repeats"]
    if check.status == "fail":
        assert 2 * details["repeats"] > m


@pytest.mark.parametrize(
    ("n", "m", "status"),
    [
        (24_421, 3, "warn"),
        (20, 500, "warn"),
        (500, 99, "warn"),
        (500, 100, "pass"),
        (100, 100, "pass"),
        (60, 30, "pass"),
    ],
)
def test_too_few_rows_warn(n, m, status):
    check = check_of(quality(people(n, 1), people(m, 2), ONE_TABLE), "SampleSize")
    assert (check.status, numbers_in(check.message)) == (status, [m, n])


def test_a_complete_lookup_table_is_not_too_small():
    def shop(parents):
        small = database(parents, 1)
        return small | {"orders": pl.concat([small["orders"]] * 20)}

    def warned(result):
        return [c.table for c in findings(result) if c.metric == "SampleSize"]

    assert warned(quality(shop(8), shop(8), DATABASE)) == []
    assert warned(quality(shop(8), shop(5), DATABASE)) == ["people"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_streaming_order_and_container_change_nothing(suffix, tmp_path):
    real = people(900, 1)
    synthetic = pl.concat([people(300, 2), *[people(60, 3)] * 10]).with_columns(id=ROW, code=1)
    paths = [tmp_path / f"{name}.{suffix}" for name in ("real", "synthetic")]
    for side, path in zip((real, synthetic), paths, strict=True):
        getattr(side.reverse().select(side.columns[::-1]), f"write_{suffix}")(path)

    def ours(*sides, **options):
        checks = quality(*sides, ONE_TABLE, **options).checks
        return [(c.metric, c.status, c.message, c.details) for c in checks if c.metric in METRICS]

    wanted = ours(real, synthetic)
    assert [metric for metric, status, *_ in wanted if status == "fail"] == list(METRICS[1::-1])
    assert ours(*paths, memory="100KB") == wanted
    assert ours(in_pandas(real), in_pandas(synthetic)) == wanted
