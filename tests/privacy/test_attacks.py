import json

import numpy as np
import polars as pl
import pytest
from support import SHARED, needs_shared, process

from synthcheck import evaluate
from synthcheck.errors import InputError

METRICS = ("SinglingOut", "Linkability", "Membership", "AttributeInference")


def people(seed, rows=900):
    random = np.random.default_rng(seed)
    spend = random.gamma(2, 500, rows).round(2)
    return pl.DataFrame(
        {
            "age": random.integers(18, 90, rows),
            "town": random.choice([f"town {letter}" for letter in "abcdefghijkl"], rows),
            "plan": random.choice(["free", "pro", "team"], rows),
            "spend": np.where(random.random(rows) < 0.1, np.nan, spend),
            "joined": np.datetime64("2020-01-01") + random.integers(0, 900, rows).astype("m8[D]"),
            "diagnosis": random.choice(list("ABCDEF"), rows),
        }
    ).fill_nan(None)


REAL, FRESH, HOLDOUT = people(1), people(2), people(3)
LEAKY = pl.concat([REAL.head(450), FRESH.head(450)])


def attacks(real=REAL, synthetic=LEAKY, holdout=HOLDOUT, **options):
    result = evaluate(real, synthetic, holdout=holdout, only="privacy", **options)
    return [check for check in result.checks if check.metric in METRICS]


def one(metric, *tables, **options):
    (check,) = (check for check in attacks(*tables, **options) if check.metric == metric)
    return check


@pytest.mark.parametrize("holdout_rows", [900, 180])
def test_copying_half_of_the_people_is_a_risk_of_about_half(holdout_rows):
    checks = attacks(holdout=HOLDOUT.head(holdout_rows))
    assert {check.metric for check in checks} == set(METRICS)
    for check in checks:
        low, high = check.details["interval"]
        assert check.status == "fail"
        assert check.advice
        assert 0 < low <= check.details["risk"] <= high <= 1
        assert check.details["risk"] == pytest.approx(0.5, abs=0.15)
        assert check.details["training_rate"] > check.details["control_rate"]


def test_what_holds_for_everyone_is_no_leak():
    tables = (t.with_columns(diagnosis=pl.col("town").str.tail(1)) for t in (REAL, FRESH, HOLDOUT))
    checks = attacks(*tables, known=["town", "age"], sensitive="diagnosis")
    assert not any(check.is_finding or "safe" in check.message for check in checks)
    assert checks[-1].details["training_rate"] > 0.9


def test_without_a_holdout_each_is_listed_once_with_how_to_run_it():
    checks = attacks(holdout=None, sensitive=["diagnosis", "plan"])
    assert sorted(check.metric for check in checks) == sorted(METRICS)
    assert all(c.status == "not_applicable" and "--holdout" in c.message for c in checks)


def test_too_few_rows_are_not_a_pass():
    checks = attacks(REAL.head(3), REAL.head(3), HOLDOUT.head(2))
    assert {check.status for check in checks} == {"not_applicable"}


def test_the_exposed_kind_of_row_is_named():
    pro = pl.col("plan") == "pro"
    check = one("Membership", REAL, pl.concat([REAL.filter(pro), FRESH.filter(~pro)]))
    assert check.details["exposed"][0] == "'plan' is 'pro'"
    assert "'plan' is 'pro'" in check.message


def test_a_rare_category_is_not_named():
    town = pl.when(pl.int_range(pl.len()) < 4).then(pl.lit("Hideaway")).otherwise("town")
    real = REAL.with_columns(town=town)
    checks = attacks(real, pl.concat([real.head(200), FRESH]))
    assert any(check.is_finding for check in checks)
    assert "Hideaway" not in json.dumps([check.to_dict() for check in checks])


def test_reused_values_single_people_out_though_no_row_is_copied():
    shuffled = FRESH.with_columns(spend=REAL["spend"])
    statuses = {c.metric: c.status for c in attacks(REAL, shuffled, sensitive="diagnosis")}
    assert statuses == dict(zip(METRICS, ["fail", "pass", "fail", "pass"], strict=True))


def test_default_columns_are_stated_and_leave_out_waived_and_absent_ones():
    checks = attacks(REAL, LEAKY.drop("plan"), ignore="town")
    assert not any(check.waived or {"plan", "town"} & set(check.columns) for check in checks)
    inferred = [check for check in checks if check.metric == "AttributeInference"]
    assert ["diagnosis"] in [check.columns for check in inferred]
    assert all("--sensitive" in check.message for check in inferred)
    assert all("--known" in check.message for check in checks)


def test_named_columns_set_the_threat():
    tables = [{"people": table} for table in (REAL, LEAKY, HOLDOUT)]
    checks = attacks(*tables, known=["people.age", "joined"], sensitive="spend")
    assert {check.metric: check.columns for check in checks} == {
        **{metric: ["age", "joined"] for metric in METRICS},
        "AttributeInference": ["spend"],
    }


@pytest.mark.parametrize("option", ["known", "sensitive"])
def test_a_wrong_name_is_an_error_with_a_suggestion(option):
    with pytest.raises(InputError, match=f"{option} names 'twon'.*Did you mean 'town'"):
        attacks(holdout=None, **{option: "twon"})


def test_a_name_in_two_tables_needs_its_table():
    tables = [{"a": table, "b": table} for table in (REAL, LEAKY, HOLDOUT)]
    with pytest.raises(InputError, match=r"'a\.age' and 'b\.age'"):
        attacks(*tables, known="age")


@pytest.mark.parametrize(
    ("synthetic", "holdout"),
    [
        (FRESH.head(0), HOLDOUT),
        (FRESH.head(1), HOLDOUT),
        (FRESH, HOLDOUT.head(0)),
        (FRESH, HOLDOUT.head(1)),
        (FRESH.select("age"), HOLDOUT),
        (FRESH.with_columns(spend=None, town=None, joined=None), HOLDOUT),
        (FRESH.with_columns(spend=float("inf"), age=pl.lit("old")), HOLDOUT),
    ],
)
def test_broken_tables_give_no_finding(synthetic, holdout):
    checks = attacks(REAL, synthetic, holdout)
    assert {check.metric for check in checks} == set(METRICS)
    assert not any(check.is_finding for check in checks)
    json.dumps([check.to_dict() for check in checks], allow_nan=False)


def test_rows_of_one_entity_count_as_one():
    columns = {"who": "id", "age": "numerical", "town": "categorical", "spend": "numerical"}
    described = {name: {"sdtype": sdtype} for name, sdtype in columns.items()}
    metadata = {"tables": {"visits": {"columns": described, "sequence_key": "who"}}}
    for seed in range(0, 30, 3):
        entities = (people(seed + side, 40).with_row_index("who") for side in range(3))
        tables = (pl.concat([table.select(list(columns))] * 40) for table in entities)
        assert not any(check.is_finding for check in attacks(*tables, metadata=metadata))


def test_no_order_container_or_budget_changes_a_sampled_result(tmp_path):
    def summary(*tables, **options):
        checks = attacks(*tables, **options)
        return sorted((c.metric, c.message, c.status, c.details) for c in checks)

    real = people(4, 2600)
    tables = real, pl.concat([real.head(900), people(5, 1500)]), people(6, 2300)
    expected = summary(*tables)
    assert "2,000 of the 2,600 training rows" in expected[0][1]
    assert summary(*(table.reverse().select(table.columns[::-1]) for table in tables)) == expected
    files = [tmp_path / f"{name}.csv" for name in ("real", "synthetic", "holdout")]
    for table, file in zip(tables, files, strict=True):
        table.write_csv(file)
    assert summary(*files, memory="400KB") == expected


def test_the_flags_are_repeatable(tmp_path):
    for name, table in {"real": REAL, "fake": LEAKY, "held": HOLDOUT}.items():
        table.write_csv(tmp_path / f"{name}.csv")
    flags = "--holdout held.csv --known age --known spend --sensitive plan --only privacy --json -"
    run = process("evaluate", "real.csv", "fake.csv", *flags.split(), cwd=tmp_path)
    columns = {check["metric"]: check["columns"] for check in json.loads(run.out)["checks"]}
    assert (columns["Membership"], columns["AttributeInference"]) == (["age", "spend"], ["plan"])


@needs_shared
@pytest.mark.parametrize(("name", "leaks"), [("flip10", 1), ("synthpop", 1), ("mostly", 0)])
def test_published_generators_on_adult(name, leaks):
    names = "real", f"synthetic_{name}", "holdout"
    checks = attacks(*(SHARED / "data" / "adult" / f"{each}.csv.gz" for each in names))
    failed = {check.metric for check in checks if check.is_finding}
    assert failed >= {"SinglingOut", "Membership", "AttributeInference"} if leaks else not failed
