"""Sequences that differ from the real ones are named, and fresh people are not."""

import numpy as np
import polars as pl
import pytest
from panels import PANEL, UNINDEXED, broken, panel, reversed_time, shuffled
from support import check_of
from tables import assert_same_result

import synthcheck

REAL, FRESH = panel(400, 1), panel(400, 2)


def evaluate(synthetic, real=REAL, metadata=PANEL, **options):
    return synthcheck.evaluate(real, synthetic, metadata, only="quality,rules", **options)


def about_sequences(result):
    return [check for check in result.findings if "Sequences" in check.group]


@pytest.mark.parametrize(
    ("real", "fresh", "longest"), [(300, 300, 9), (1000, 30, 9), (30, 1000, 9), (15, 15, 300)]
)
def test_fresh_people_are_quiet(real, fresh, longest):
    for seed in range(3):
        sides = panel(fresh, seed + 10, longest=longest), panel(real, seed + 20, longest=longest)
        assert about_sequences(evaluate(*sides)) == []


def test_other_lengths():
    check = check_of(evaluate(panel(400, 2, longest=5)), "SequenceLength")
    assert check.status == "warn"
    assert check.details["synthetic_sequences"] == 400


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (pl.lit(7), "belong to 1 value of 'person'"),
        (pl.int_range(pl.len()), "has a single row"),
        (pl.lit(None, pl.Int64), "No synthetic row has a value"),
    ],
)
def test_collapsed_sequences_fail_as_one_problem(keys, words):
    result = evaluate(FRESH.with_columns(person=keys))
    check = check_of(result, "SequenceLength")
    assert check.status == "fail"
    assert words in check.message
    assert len(result.problems) == 1


def test_other_gaps():
    check = check_of(evaluate(panel(400, 2, gaps=(200, 390, 410, 700))), "SequenceGaps", "day")
    assert check.status == "warn"
    assert "is 400 days in none of the synthetic steps" in check.message
    gaps = REAL.select(pl.col("day").diff().over("person").dt.total_days()).drop_nulls()["day"]
    assert check.details["real"] == pytest.approx((gaps == 400).mean())


def test_fractional_gaps_ignore_rounding_noise():
    def tenths(table, start):
        return table.with_columns(day=start + pl.int_range(pl.len()).over("person") * 0.1)

    metadata = PANEL | {"columns": PANEL["columns"] | {"day": {"sdtype": "numerical"}}}
    result = evaluate(tenths(FRESH, 1000.3), tenths(REAL, 0.0), metadata)
    assert check_of(result, "SequenceGaps", "day").score == 1


def test_other_first_values():
    result = evaluate(reversed_time(FRESH))
    check = check_of(result, "FirstValues", "state")
    assert check.status == "warn"
    assert "The first 'state' is" in check.message
    assert check_of(result, "FirstValues", "sex").status == "pass"


def test_other_transitions():
    result = evaluate(shuffled(FRESH, "job"))
    (check,) = about_sequences(result)
    assert (check.metric, check.columns) == ("CategoryTransitions", ["job"])
    changes = REAL.select((pl.col("job") != pl.col("job").shift()).over("person"))["job"]
    assert check.details["real"] == pytest.approx(changes.mean())


def test_transitions_in_the_other_direction():
    check = check_of(evaluate(reversed_time(FRESH)), "CategoryTransitions", "job")
    assert check.message.startswith("After a row in which 'job' is")


def test_transitions_among_many_rare_values():
    def towns(table):
        return table.with_columns(job=pl.format("town {}", pl.col("person") % 150))

    check = check_of(
        evaluate(shuffled(towns(FRESH), "job"), towns(REAL)), "CategoryTransitions", "job"
    )
    assert check.details["real"] == 0
    assert check.details["synthetic"] > 0.95


@pytest.mark.parametrize(("within", "measure"), [(None, "correlation"), ("person", "smoothness")])
def test_lost_autocorrelation(within, measure):
    (check,) = about_sequences(evaluate(shuffled(FRESH, "weight", within)))
    assert (check.metric, check.columns) == ("Autocorrelation", ["weight"])
    assert check.details["measure"] == measure
    assert abs(check.details["synthetic"]) < 0.1 < check.details["real"]


def test_a_small_difference_beyond_chance_is_no_finding():
    real, fresh = panel(20_000, 1), panel(20_000, 2, gaps=(200,) * 11 + (400,) * 19 + (700,) * 10)
    check = check_of(synthcheck.evaluate(real, fresh, PANEL, only="quality"), "SequenceGaps", "day")
    assert (check.status, "too little to matter" in check.message) == ("pass", True)


def test_too_few_sequences_are_not_judged():
    check = check_of(evaluate(FRESH, panel(4, 1, longest=200)), "Autocorrelation", "weight")
    assert check.status == "not_applicable"
    assert "Fewer than 10 real sequences" in check.message


def test_without_an_index_rows_keep_their_stored_order():
    assert about_sequences(evaluate(FRESH.sort("day"), metadata=UNINDEXED)) == []
    result = evaluate(FRESH.reverse(), metadata=UNINDEXED)
    assert check_of(result, "MonotonicRule", "day").status == "fail"


def test_row_and_column_order_change_nothing():
    real, synthetic = REAL.with_columns(pl.col("day").dt.truncate("2y")), broken(FRESH)
    others = (
        t.sample(fraction=1, shuffle=True, seed=1)[t.columns[::-1]] for t in (synthetic, real)
    )

    def figures(result):
        checks = (c for c in result.checks if "Sequences" in c.group)
        return {(c.metric, *c.columns): (c.status, c.score, c.failed_rows) for c in checks}

    assert figures(evaluate(*others)) == figures(evaluate(synthetic, real))


@pytest.mark.parametrize("metadata", [PANEL, UNINDEXED])
def test_streaming_changes_nothing(metadata):
    synthetic = broken(FRESH)
    found = evaluate(synthetic.lazy(), REAL.lazy(), metadata, memory="600KB")
    wanted = evaluate(synthetic, metadata=metadata)
    assert_same_result(found, wanted)
    assert found.charts.sequences == wanted.charts.sequences


def test_each_kind_of_check_is_drawn_and_saved(tmp_path):
    result = evaluate(shuffled(FRESH, "person").with_columns(pl.col("day").dt.truncate("1mo")))
    drawn = {result.checks[picture.check].metric: picture for picture in result.charts.sequences}
    assert set(drawn) == {check.metric for check in result.checks if "Sequences" in check.group}
    grid = drawn["Autocorrelation"].grid
    assert np.trace(grid.real) > 2 * np.trace(grid.synthetic)
    result.to_json(tmp_path / "result.json")
    result.to_html(tmp_path / "page.html")
    assert synthcheck.load(tmp_path / "result.json").charts == result.charts
    page = (tmp_path / "page.html").read_text("utf-8")
    assert all(picture.caption in page for picture in drawn.values())


def test_one_persons_category_is_never_named(tmp_path):
    def with_job(table, people):
        return table.with_columns(job=pl.when(people).then(pl.lit("astronaut")).otherwise("job"))

    real = with_job(panel(200, 1, longest=60), pl.col("person") % 100 == 0)
    result = evaluate(with_job(shuffled(FRESH, "person"), pl.col("person") % 3 == 0), real)
    assert check_of(result, "CategoryTransitions", "job").status == "warn"
    result.to_html(tmp_path / "page.html")
    assert "astronaut" not in (tmp_path / "page.html").read_text("utf-8")


def test_the_demo_shows_its_two_faults():
    result = synthcheck.evaluate(*synthcheck.load_demo("sequential"), only="quality,rules")
    assert check_of(result, "Autocorrelation", "weight").status == "warn"
    assert check_of(result, "FinalStateRule", "status").status == "warn"
    assert check_of(result, "ConstantRule", "sex").status == "pass"
