"""Rules of sequences are learned from the real ones, or declared, and broken rows are listed."""

import numpy as np
import polars as pl
import pytest
from panels import COLUMNS, PANEL, broken, panel, reversed_time, shuffled
from support import check_of

import synthcheck
from synthcheck.errors import InputError

REAL, FRESH = panel(400, 1), panel(400, 2)
ROW = pl.int_range(pl.len())


def evaluate(synthetic, real=REAL, metadata=PANEL, only="rules", **options):
    return synthcheck.evaluate(real, synthetic, metadata, only=only, **options)


def rules(result):
    return [check for check in result.checks if check.group == "Rules of Sequences"]


def test_the_rules_that_hold_are_learned_and_no_others():
    assert {(c.metric, *c.columns, c.status) for c in rules(evaluate(FRESH))} == {
        ("ConstantRule", "sex", "pass"),
        ("MonotonicRule", "age", "pass"),
        ("UniqueTimeRule", "day", "pass"),
        ("FinalStateRule", "state", "pass"),
    }


def test_shuffled_people_fail_as_one_problem():
    result = evaluate(shuffled(FRESH, "person"), only="quality,rules")
    assert result.verdict == "failed"
    (problem,) = (p for p in result.problems if "Sequences" in result.checks[p.findings[0]].group)
    assert {result.checks[at].metric for at in problem.findings} >= {
        "ConstantRule",
        "MonotonicRule",
    }
    assert {result.checks[at].metric for at in problem.symptoms} >= {"Autocorrelation"}


def test_a_few_broken_rows_warn_and_are_listed(tmp_path):
    odd = (pl.len().over("person") > 5) & (ROW.over("person") == 0) & (pl.col("person") % 3 == 0)
    synthetic = FRESH.with_columns(
        sex=pl.when(odd).then(pl.col("sex").replace({"f": "m", "m": "f"})).otherwise("sex")
    )
    result = evaluate(synthetic, invalid_rows=tmp_path / "rows.csv")
    assert check_of(result, "ConstantRule", "sex").status == "warn"
    wanted = FRESH.select(odd.arg_true() + 1).to_series().to_list()
    assert pl.read_csv(tmp_path / "rows.csv")["row"].to_list() == wanted


def test_the_many_rows_of_one_person_count_as_one_slip():
    real, fresh = panel(100, 1, longest=80), panel(100, 2, longest=80)
    longest = pl.len().over("person").rank("dense", descending=True) == 1
    one = pl.col("person") == pl.col("person").filter(longest).first()
    flipped = pl.when(one).then(pl.when(ROW % 2 == 0).then(pl.lit("f")).otherwise(pl.lit("m")))
    check = check_of(
        evaluate(fresh.with_columns(sex=flipped.otherwise("sex")), real), "ConstantRule", "sex"
    )
    assert (check.status, check.failed_rows > 30) == ("pass", True)


def test_a_rule_survives_slips_in_the_real_data():
    dirty = REAL.with_columns(sex=pl.when(ROW % 250 == 7).then(pl.lit("x")).otherwise("sex"))
    check = check_of(evaluate(shuffled(FRESH, "sex"), dirty), "ConstantRule", "sex")
    assert check.status == "fail"
    assert check.details["real_broken_rows"] > 0


def test_a_lasting_change_is_no_slip():
    moved = (pl.col("person") % 50 == 0) & (ROW.over("person") >= 4)
    real = REAL.with_columns(sex=pl.when(moved).then(pl.lit("x")).otherwise("sex"))
    assert "ConstantRule" not in {check.metric for check in rules(evaluate(FRESH, real))}


def test_a_number_that_never_rises():
    real, fresh = (table.with_columns(age=100 - pl.col("age")) for table in (REAL, FRESH))
    check = check_of(evaluate(reversed_time(fresh), real), "MonotonicRule", "age")
    assert check.status == "fail"
    assert "'age' never rises" in check.message


def test_rows_at_one_time_are_in_no_order():
    real, fresh = (t.with_columns(pl.col("day").dt.truncate("3y")) for t in (REAL, FRESH))
    found = rules(evaluate(fresh.reverse(), real))
    assert {(c.metric, c.failed_rows) for c in found} == {
        ("ConstantRule", 0),
        ("MonotonicRule", 0),
        ("FinalStateRule", 0),
    }


def test_few_people_teach_no_rule():
    assert rules(evaluate(shuffled(FRESH, "person"), panel(6, 1, longest=300))) == []


def waves(table):
    return table.with_columns(day=pl.datetime(2000 + ROW.over("person"), 1, 1))


def test_each_rule_names_a_constraint_that_blames_the_same_rows():
    real, synthetic = waves(REAL), broken(waves(FRESH))
    learned = rules(evaluate(synthetic, real))
    assert len({check.metric for check in learned if check.is_finding}) == 4
    result = evaluate(synthetic, real, constraints=[check.constraint for check in learned])
    declared = [check for check in result.checks if check.metric == "ConstraintAdherence"]
    assert [c.failed_rows for c in declared] == [c.failed_rows for c in learned]
    assert {check.status for check in declared} == {"fail"}
    assert rules(result) == []


@pytest.mark.parametrize(
    ("name", "parameters", "rows"),
    [
        ("ConstantInSequence", {"column_name": "n"}, [0, 2, 4, 7]),
        ("UniqueInSequence", {"sequence_index": "t"}, [2]),
        ("MonotonicInSequence", {"column_name": "n", "sequence_index": "t"}, [1, 4]),
        ("MonotonicInSequence", {"column_name": "n", "increasing": False}, [2, 7]),
        ("FinalState", {"column_name": "n", "value": 3, "sequence_index": "t"}, [4]),
    ],
)
def test_the_rows_that_a_constraint_blames(name, parameters, rows):
    table = pl.DataFrame(
        {
            "key": ["a", "a", "a", "a", "a", "a", "b", "b", None, None],
            "t": [1, 2, 2, 3, 4, None, 1, 2, 1, 1],
            "n": [2, 1, 3, None, 2, 1, 5, 6, 9, 0],
        }
    )
    constraint = {"class_name": name, "parameters": {"sequence_key": "key", **parameters}}
    result = synthcheck.evaluate(table, table, only="validity", constraints=[constraint])
    (check,) = (check for check in result.checks if check.metric == "ConstraintAdherence")
    assert list(check.rows) == rows


def test_a_constraint_needs_its_key():
    constraint = {"class_name": "ConstantInSequence", "parameters": {"column_name": "sex"}}
    with pytest.raises(InputError, match="needs sequence_key"):
        evaluate(FRESH, constraints=[constraint])


def test_reversed_time_in_a_child_table():
    def database(visits):
        # A date that stays the same for each person is not the one that orders their visits.
        visits = visits.with_columns(admitted=pl.col("day").min().over("person"))
        return {"people": visits.select("person").unique(), "visits": visits}

    link = {"parent_table_name": "people", "parent_primary_key": "person"}
    metadata = {
        "tables": {
            "people": {"columns": {"person": {"sdtype": "id"}}, "primary_key": "person"},
            "visits": {"columns": COLUMNS | {"admitted": {"sdtype": "datetime"}}},
        },
        "relationships": [link | {"child_table_name": "visits", "child_foreign_key": "person"}],
    }
    assert evaluate(database(FRESH), database(REAL), metadata).findings == []
    result = evaluate(database(reversed_time(FRESH)), database(REAL), metadata)
    check = check_of(result, "MonotonicRule", "age")
    assert check.status == "fail"
    assert "were taken as a sequence, in the order of 'day'" in check.message


def ledger(seed, sign=1, accounts=300):
    random, rows = np.random.default_rng(seed), accounts * 20
    table = pl.DataFrame({"amount": random.normal(0, 30, rows).round(2)})
    table = table.with_columns(account=ROW // 20, day=ROW % 20)
    balance = 500 + sign * pl.col("amount").cum_sum().over("account")
    return table.with_columns(balance=balance.round(2))


LEDGER = {
    "columns": {name: {"sdtype": "numerical"} for name in ("amount", "day", "balance")}
    | {"account": {"sdtype": "id"}},
    "sequence_key": "account",
    "sequence_index": "day",
}


@pytest.mark.parametrize(("sign", "word"), [(1, "plus"), (-1, "minus")])
def test_a_balance_must_follow_its_amounts(sign, word):
    real, fresh = ledger(1, sign), ledger(2, sign)
    assert not evaluate(fresh.sample(fraction=1, shuffle=True, seed=0), real, LEDGER).findings
    backwards = fresh.with_columns(day=19 - pl.col("day"))
    (finding,) = evaluate(backwards, real, LEDGER).findings
    assert (finding.metric, finding.status) == ("RunningTotalRule", "fail")
    assert f"'balance' is the one before it {word} 'amount'" in finding.message
    declared = evaluate(backwards, real, LEDGER, "validity,rules", constraints=[finding.constraint])
    assert [each.failed_rows for each in declared.findings] == [finding.failed_rows]


def test_rows_at_one_time_break_no_running_total():
    fresh = ledger(2).with_columns(day=pl.col("day").replace(5, 4))
    assert (
        check_of(evaluate(fresh, ledger(1), LEDGER), "RunningTotalRule", "balance", "amount").score
        == 1
    )


def test_a_misspelt_final_state_warns():
    parameters = {"column_name": "state", "value": "Retired", "sequence_key": "person"}
    result = evaluate(
        FRESH, only="validity", constraints=[{"class_name": "FinalState", "parameters": parameters}]
    )
    (finding,) = result.findings
    assert "tests nothing: in no real or synthetic row is 'state' 'Retired'" in finding.message
