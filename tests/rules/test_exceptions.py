"""Rules that the real data breaks now and then, and rules on rows that belong to people."""

import numpy as np
import polars as pl
import pytest
from support import check_of

from synthcheck import evaluate

RULES = [
    ("OrderRule", "start", "end"),
    ("DependencyRule", "city", "state"),
    ("MissingRule", "employed", "pay"),
]
SDTYPES = {"id": "id", "city": "categorical", "state": "categorical", "employed": "boolean"}
SDTYPES |= dict.fromkeys(["start", "end", "pay"], "numerical")
PANEL = {"columns": {name: {"sdtype": t} for name, t in SDTYPES.items()}, "sequence_key": "id"}


def people(seed, wrong, rows=4000):
    """The first few rows break each rule."""
    random, odd = np.random.default_rng(seed), np.arange(rows) < wrong
    start, city, paid = random.random(rows), random.integers(0, 12, rows), random.random(rows) < 0.6
    return pl.DataFrame(
        {
            "start": start,
            "end": start + np.where(odd, -0.1, 0.1) * random.random(rows),
            "city": [f"city {n}" for n in city],
            "state": [f"state {n % 4}" for n in city + odd],
            "employed": paid ^ odd,
            "pay": pl.Series(np.where(paid, random.random(rows) + 5, np.nan), nan_to_null=True),
        }
    )


def visits(table, times=8):
    return pl.concat([table.with_row_index("id")] * times)


def statuses(real, synthetic, metadata=None):
    result = evaluate(real, synthetic, metadata, only="rules")
    return {check_of(result, *rule).status for rule in RULES}


@pytest.mark.parametrize(
    ("wrong", "status"), [(0, "pass"), (35, "pass"), (120, "warn"), (410, "warn"), (430, "fail")]
)
def test_the_two_rates_are_compared(wrong, status):
    assert statuses(people(0, 20), people(1, wrong)) == {status}


def test_a_finding_gives_both_rates():
    check = check_of(evaluate(people(0, 20), people(1, 200), only="rules"), *RULES[0])
    assert check.message.startswith(
        "200 of 4,000 rows break a rule that nearly every real row obeys (5.0%, against 0.5% of "
        "the real ones): 'start' is at most 'end'."
    )
    assert (check.details["real_broken_rows"], check.expected) == (20, 0.995)


def test_a_few_fractions_leave_a_number_whole():
    row = pl.int_range(4000)
    real = pl.select(age=pl.when(row < 9).then(41.37291804).otherwise(row % 70))
    assert not evaluate(real, real.reverse(), only="rules").findings
    (finding,) = evaluate(real, real + 0.3, only="rules").findings
    assert (finding.metric, finding.status) == ("WholeNumberRule", "fail")


def test_what_is_often_broken_is_no_rule():
    assert not evaluate(people(0, 41), people(1, 2000), only="rules").checks


def test_exceptions_that_fill_the_first_batch_change_nothing(tmp_path):
    real, synthetic = people(0, 150, 20_000), people(1, 300)
    real.write_parquet(tmp_path / "table.parquet", row_group_size=500)
    streamed = evaluate(tmp_path / "table.parquet", synthetic, only="rules", memory="100KB")
    assert len(streamed.findings) == len(RULES)
    assert streamed.checks == evaluate(real.reverse(), synthetic, only="rules").checks


@pytest.mark.parametrize(("wrong", "status"), [(5, "pass"), (30, "warn"), (100, "fail")])
def test_a_person_who_breaks_a_rule_at_each_visit_counts_once(wrong, status):
    assert statuses(visits(people(0, 0, 400)), visits(people(1, wrong, 400)), PANEL) == {status}


def test_a_value_that_one_person_holds_determines_nothing():
    real = visits(people(0, 0, 400).with_columns(city=pl.format("city {}", pl.int_range(400))))
    checks = evaluate(real, real, PANEL, only="rules").checks
    assert not [check for check in checks if "city" in check.columns and check.columns[1:]]


def test_breaks_are_not_excused_by_giving_all_rows_to_one_person():
    synthetic = visits(people(1, 100, 400)).with_columns(id=0)
    assert statuses(visits(people(0, 0, 400)), synthetic, PANEL) == {"fail"}


def test_breaks_are_found_where_every_real_entity_has_an_exception():
    real, synthetic = (
        people(seed, wrong, 20_000).with_columns(id=pl.int_range(20_000) % 80)
        for seed, wrong in ((0, 100), (1, 8000))
    )
    assert statuses(real, synthetic, PANEL) == {"fail"}
