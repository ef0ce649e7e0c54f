"""Rules learned from the real data."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, check_of, command, needs_shared

import synthcheck

ROW = pl.int_range(pl.len())


def people(seed, rows=1000):
    random = np.random.default_rng(seed)
    born, city = random.integers(0, 20_000, rows), random.integers(0, 12, rows)
    wed, employed = born + random.integers(0, 9000, rows), random.random(rows) < 0.6
    return pl.DataFrame(
        {
            "born": pl.Series(born).cast(pl.Date),
            "wed": pl.Series(wed).cast(pl.Date),
            "died": pl.Series(wed + random.integers(0, 9000, rows)).cast(pl.Date),
            "city": [f"city {n}" for n in city],
            "state": [f"state {n // 2}" for n in city],
            "country": [f"country {n // 6}" for n in city],
            "employed": employed,
            "pay": pl.Series(np.where(employed, random.random(rows), np.nan), nan_to_null=True),
            "steps": random.integers(1000, 90_000, rows).astype(float),
        }
    )


def rules(real, synthetic, **options):
    return synthcheck.evaluate(real, synthetic, only="rules", **options)


def learned(real, **options):
    return {(check.metric, *check.columns) for check in rules(real, real, **options).checks}


def spoil(table, count, **changes):
    return table.with_columns(
        pl.when(count > ROW).then(value).otherwise(name).alias(name)
        for name, value in changes.items()
    )


def spoiled(count):
    return spoil(
        people(1),
        count,
        died=pl.col("wed") - pl.duration(days=1),
        country=pl.lit("nowhere"),
        employed=~pl.col("employed"),
        steps=pl.col("steps") + 0.5,
    )


def test_each_kind_of_rule_is_learned_and_implied_ones_are_dropped():
    assert learned(people(0)) == {
        ("OrderRule", "born", "wed"),
        ("OrderRule", "wed", "died"),
        ("DependencyRule", "city", "state"),
        ("DependencyRule", "state", "country"),
        ("MissingRule", "employed", "pay"),
        ("WholeNumberRule", "steps"),
        *(("TimeOfDayRule", name) for name in ("born", "wed", "died")),
    }


@pytest.mark.parametrize(
    ("count", "status"), [(2, "pass"), (30, "warn"), (100, "warn"), (101, "fail")]
)
def test_broken_rows_are_counted_and_judged(count, status):
    broken = [check for check in rules(people(0), spoiled(count)).checks if check.failed_rows]
    assert len(broken) == 4
    for check in broken:
        assert (check.area, check.status, check.failed_rows) == ("rules", status, count)
        assert (check.rows, check.score) == (list(range(count)), pytest.approx(1 - count / 1000))


def test_a_learned_rule_is_saved_as_a_constraint_that_finds_the_same_rows(tmp_path):
    rules(people(0), spoiled(50)).to_json(tmp_path / "result.json")
    before = [c for c in synthcheck.load(tmp_path / "result.json").checks if c.constraint]
    after = rules(people(0), spoiled(50), constraints=[c.constraint for c in before]).checks
    assert {check.metric for check in after} == {"ConstraintAdherence"}
    assert [(c.columns, c.failed_rows) for c in after] == [
        (c.columns, c.failed_rows) for c in before
    ]


def test_a_rule_is_not_implied_through_a_column_with_gaps():
    found = learned(spoil(people(0), 100, wed=None, state=None))
    assert {("OrderRule", "born", "died"), ("DependencyRule", "city", "country")} <= found


def test_columns_that_are_alike_give_one_rule_each():
    real = people(0).select("city", "pay", town=pl.col("city") + "!", tip="pay", fee=-pl.col("pay"))
    assert {check.message for check in rules(real, real).checks} == {
        f"As in the real data, {claim}."
        for claim in (
            "'city' and 'town' determine each other",
            "'pay' equals 'tip'",
            "'tip' is missing exactly when 'pay' is missing",
            "'fee' is missing exactly when 'pay' is missing",
        )
    }


def test_nothing_is_learned_from_few_rows_or_by_luck():
    assert not learned(people(0, rows=30))
    random, row = np.random.default_rng(0), np.arange(2000)
    unrelated = {
        "small": random.random(2000),
        "large": random.random(2000) + 0.9999,
        "code": [f"c{n}" for n in row // 2],
        "rare": row < 4,
        "constant": np.ones(2000),
    }
    assert not learned(pl.DataFrame(unrelated))


def test_a_number_that_only_identifies_someone_determines_nothing():
    orders = pl.concat([people(0, rows=50).select("steps", "country")] * 20)
    assert learned(orders) == {("WholeNumberRule", "steps")}


def test_the_value_of_a_key_determines_nothing():
    real = people(0).select("city", "state")
    metadata = {"columns": {"city": {"sdtype": "id"}, "state": {"sdtype": "categorical"}}}
    assert not learned(real, metadata=metadata)


def test_too_many_real_exceptions_anywhere_refute_a_rule():
    real = pl.concat([people(0)] * 70)
    wrong = spoiled(800).head(800)
    assert learned(pl.concat([real[:66_001], wrong, real[66_001:]])).isdisjoint(
        (check.metric, *check.columns) for check in rules(people(0), spoiled(200)).findings
    )


def test_an_unseen_value_breaks_no_dependency():
    result = rules(people(0), spoil(people(1), 500, city=pl.lit("new")))
    assert check_of(result, "DependencyRule", "city", "state").failed_rows == 0


@pytest.mark.parametrize(
    "synthetic",
    [people(1).drop("wed"), people(1).clear(), people(1).with_columns(wed=pl.lit("never"))],
)
def test_broken_data_fails_the_rules_that_it_cannot_be_tested_on(synthetic):
    check = check_of(rules(people(0), synthetic), "OrderRule", "born", "wed")
    assert (check.status, check.score) == ("fail", 0)


def test_messages_name_only_common_values():
    real = spoil(people(0), 4, city=pl.lit("Hideaway"), state=pl.lit("Secretia"), pay=None)
    real = real.with_columns(pay=pl.when(pl.col("city").is_in(["Hideaway", "city 1"])).then(0.5))
    synthetic = spoil(real, 600, city=pl.lit("Hideaway"), state=pl.lit("state 0"))
    synthetic = spoil(synthetic, 350, city=pl.lit("city 3"), state=pl.lit("Secretia"))
    shared, revealed = (
        json.dumps([c.to_dict() for c in rules(real, synthetic, reveal=reveal).checks])
        for reveal in (False, True)
    )
    for rare in ("Hideaway", "Secretia"):
        assert rare in revealed
        assert rare not in shared


def test_a_rule_can_be_waived():
    assert not rules(
        people(0), spoil(people(1), 500, steps=0.5), ignore=":WholeNumberRule"
    ).findings


def test_the_result_depends_on_neither_row_order_nor_batches(tmp_path):
    real, synthetic = spoil(people(0, 2500), 1, country=pl.lit("x")), spoiled(40)
    real.sort("city", "born").write_csv(tmp_path / "table.csv")
    synthetic.write_csv(tmp_path / "synthetic.csv")
    streamed = rules(tmp_path / "table.csv", tmp_path / "synthetic.csv", memory="200KB")
    assert streamed.checks == rules(real, synthetic).checks


def test_passes_do_not_grow_with_the_columns():
    def passes(copies):
        seen = set()
        parts = (people(n, 100_000).rename(lambda name, n=n: f"{name} {n}") for n in range(copies))
        real = pl.DataFrame([column for part in parts for column in part])
        result = rules(real, real, progress=lambda number, _: seen.add(number))
        assert len(result.checks) == 9 * copies
        return len(seen)

    assert 1 < passes(8) < 1.5 * passes(1)


@needs_shared
@pytest.mark.parametrize(
    ("name", "rows", "status"),
    [
        ("holdout", 0, "pass"),
        ("synthetic", 9063, "fail"),
        ("synthetic_gretel", 1, "pass"),
        ("synthetic_mostly", 2, "pass"),
        ("synthetic_syndiffix", 18, "warn"),
        ("synthetic_synthpop", 0, "pass"),
        ("synthetic_gaussian_copula", 45_352, "fail"),
        ("synthetic_flip10", 7661, "fail"),
    ],
)
def test_education_on_adult(name, rows, status):
    files = (SHARED / "data" / "adult" / f"{each}.csv.gz" for each in ("real", name))
    run = command("evaluate", *files, "--only", "rules", "--json", "-")
    checks = json.loads(run.out)["checks"]
    (check,) = (c for c in checks if c["columns"] == ["education", "education-num"])
    assert (check["failed_rows"], check["status"]) == (rows, status)
    # Most generators also give master's degrees to people of under 24.
    others = [c["columns"] for c in checks if c is not check and c["status"] != "pass"]
    assert others in ([], [["education", "age"]])
    assert run.status == (status == "fail")


STORAGE = [
    lambda n: n,
    lambda n: n.cast(pl.Float32) / 10,
    lambda n: n / 10,
    lambda n: n.cast(pl.UInt64) + 2**63,
    lambda n: n.cast(pl.Decimal(10, 2)),
    lambda n: n > 20,
    lambda n: (n // 9).cast(pl.String),
    lambda n: n.cast(pl.Date),
    lambda n: (n * 86_400 * 10**9).cast(pl.Datetime("ns", "UTC")),
    lambda n: pl.when(n > 35).then(float("inf")).otherwise(n),
    lambda n: pl.when(n > 12).then(n),
    lambda n: pl.when(n < 0).then(n),
]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(STORAGE), st.integers(0, 3)), min_size=2, max_size=7))
def test_the_real_data_obeys_its_own_rules_however_it_is_stored(columns):
    random = np.random.default_rng(0)
    base = random.integers(0, 40, 400)
    real = pl.select(
        store(pl.lit(pl.Series(base + random.integers(0, 1 + spread, 400)))).alias(str(place))
        for place, (store, spread) in enumerate(columns)
    )
    checks = rules(real, real.reverse()).checks
    assert [c.failed_rows for c in checks] == [c.details.get("real_broken_rows", 0) for c in checks]
    declared = [check.constraint for check in checks if check.constraint and not check.failed_rows]
    assert not rules(real, real.reverse(), constraints=declared).findings
