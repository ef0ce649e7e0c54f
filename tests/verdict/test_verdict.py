"""Fresh data passes and broken data does not, however small the group that is hit."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from support import SHARED, check_of, command, needs_shared

import synthcheck
from synthcheck import evaluate

ROW = pl.int_range(pl.len())
TOWNS = ["Springfield", "Riverside", "Fairview", "Kingston", "Lakewood"]


def people(seed, rows=20_000):
    random = np.random.default_rng(seed)
    group = random.choice(["major", "middle", "minor"], rows, p=[0.8, 0.17, 0.03])
    score = random.normal(size=rows)
    return pl.DataFrame(
        {
            "town": random.choice(TOWNS, rows, p=[0.5, 0.3, 0.15, 0.047, 0.003]),
            "group": group,
            "age": np.clip(18 + random.gamma(3, 8, rows), 18, 95).astype(int),
            "amount": random.lognormal(4, 1, rows),
            "claim": np.where(random.random(rows) < 0.3, 0, random.gamma(2, 50, rows)),
            "score": score,
            "hired": np.where(random.random(rows) < 0.25, "yes", "no"),
            "default": random.random(rows) < 1 / (1 + np.exp(3.2 - 0.8 * score)),
        }
    )


REAL, FRESH = people(0), people(1)


def top(synthetic, real=REAL, **options):
    result = evaluate(real, synthetic, **options)
    return result, result.findings[0]


def test_fresh_data_has_no_finding_though_a_few_numbers_are_outside_the_range():
    result = evaluate(REAL, FRESH)
    assert result.verdict == "passed"
    assert sum(c.failed_rows for c in result.checks if c.metric == "BoundaryAdherence") > 0


def test_one_allowance_covers_a_wide_table():
    tables = [pl.DataFrame(np.random.default_rng(s).normal(size=(1000, 500))) for s in range(12)]
    pairs = zip(tables[::2], tables[1::2], strict=True)
    assert [evaluate(*pair, only="validity").verdict for pair in pairs] == ["passed"] * 6


@pytest.mark.parametrize(
    ("column", "value", "rows", "status", "cause"),
    [
        ("town", "Oakdale", 2, "warn", "Invented categories"),
        ("town", "Oakdale", 60, "fail", "Invented categories"),
        ("town", "_RARE_", 3, "warn", "Placeholders"),
        ("town", "_RARE_", 60, "fail", "Placeholders"),
        ("town", "kingston", 1, "fail", "Garbled"),
        ("town", "Kingston ", 1, "fail", "Garbled"),
        ("town", "Kingstno", 1, "fail", "Garbled"),
        ("town", None, 1, "warn", "Missing values"),
        ("town", None, 60, "fail", "Missing values"),
        ("amount", None, 1, "warn", "Missing values"),
        ("amount", None, 60, "fail", "Missing values"),
        ("age", 999, 1, "fail", "out of range"),
        ("age", -1, 1, "fail", "out of range"),
        ("claim", -0.5, 1, "warn", "out of range"),
        ("age", 17, 60, "fail", "out of range"),
        ("score", float("inf"), 1, "fail", "out of range"),
    ],
)
def test_invalid_cells_are_weighed_against_what_fresh_data_brings(
    column, value, rows, status, cause
):
    changed = pl.when(rows > ROW).then(pl.lit(value)).otherwise(column).alias(column)
    result, found = top(FRESH.with_columns(changed), only="validity")
    assert (found.columns, found.status, result.passed) == ([column], status, status == "warn")
    assert cause in found.cause
    assert found.score < 1 or value is None


def test_a_long_tail_brings_new_categories_but_not_one_large_one():
    draws = np.random.default_rng(0).zipf(1.6, 8000)
    real, fresh = (
        pl.DataFrame({"shop": [f"shop {n}" for n in half]}) for half in np.split(draws, 2)
    )
    metadata = {"columns": {"shop": {"sdtype": "categorical"}}}
    check = check_of(evaluate(real, fresh, metadata), "CategoryAdherence", "shop")
    assert (check.status, check.score < 0.99) == ("pass", True)
    padded = fresh.with_columns(shop=pl.when(ROW < 50).then(pl.lit("online")).otherwise("shop"))
    assert check_of(evaluate(real, padded, metadata), "CategoryAdherence", "shop").status == "fail"


def test_a_new_value_among_values_that_are_alike_is_no_typo():
    names = ["North Dakota", "South Dakota", "North Carolina", "South Carolina", "North Ossetia"]
    real = pl.DataFrame({"state": names * 50})
    synthetic = pl.concat([real, pl.DataFrame({"state": ["South Ossetia"]})])
    assert top(synthetic, real, only="validity")[1].status == "warn"


CUT = REAL["amount"].quantile(0.988)
MINOR = pl.col("group") == "minor"
SMALL_GROUPS = {
    "rare class": (lambda t: t.filter(pl.col("town") != "Lakewood"), {"town"}, "'Lakewood' (none"),
    "old people": (lambda t: t.filter(pl.col("age") <= 80), {"age"}, "above 80 in none"),
    "cut tail": (lambda t: t.filter(pl.col("amount") < CUT), {"amount"}, "cut off"),
    "clipped tail": (
        lambda t: t.with_columns(pl.col("amount").clip(0, CUT)),
        {"amount"},
        "cut off",
    ),
    "hole": (lambda t: t.filter(~pl.col("score").is_between(0.5, 0.6)), {"score"}, "too empty"),
    "smeared zeros": (
        lambda t: t.with_columns(pl.col("claim") + (ROW % 3 > 0) * pl.col("amount") / 1e3),
        {"claim"},
        "'claim' is 0 in",
    ),
    "filled in": (
        lambda t: t.with_columns(score=pl.when(ROW % 100 == 0).then(0.25).otherwise("score")),
        {"score"},
        "too common",
    ),
    "erased outcome": (
        lambda t: t.with_columns(hired=pl.when(MINOR).then(pl.lit("no")).otherwise("hired")),
        {"group", "hired"},
        "Where 'group' is 'minor'",
    ),
    "shuffled target": (
        lambda t: t.with_columns(pl.col("default").reverse()),
        {"score", "default"},
        "is lost",
    ),
    "reversed": (lambda t: t.with_columns(-pl.col("score")), {"score", "default"}, "is reversed"),
}


@pytest.mark.parametrize("name", SMALL_GROUPS)
def test_what_a_small_group_loses_is_named(name):
    change, columns, words = SMALL_GROUPS[name]
    result, found = top(change(FRESH), only="quality")
    assert (set(found.columns), result.verdict) == (columns, "passed with warnings")
    assert words in found.message


def test_a_change_in_one_column_is_not_blamed_on_its_pairs():
    thinned = FRESH.filter(~pl.col("default") | (ROW % 4 == 0)).filter(
        (pl.col("town") != TOWNS[0]) | (ROW % 2 == 0)
    )
    assert {len(check.columns) for check in evaluate(REAL, thinned, only="quality").findings} == {1}


def test_a_shift_of_dates_is_placed_at_a_round_date():
    start = dt.datetime(2024, 2, 3, 9, 30)
    days = np.random.default_rng(0).choice(110, 60, replace=False).tolist()
    real = pl.DataFrame({"seen": [start + dt.timedelta(day) for day in days]})
    later = real.with_columns(pl.col("seen") + dt.timedelta(60))
    found = check_of(evaluate(real, later, only="quality"), "KSComplement", "seen")
    assert any(f"2024-0{month}-01 in" in found.message for month in (3, 4, 5))


def test_quality_far_below_fresh_data_fails_unless_a_lower_score_is_required():
    numbers = REAL.select("age", "amount", "score")
    shifted = FRESH.select(pl.col("age") + 20, pl.col("amount") * 3, pl.col("score") + 1)
    result = evaluate(numbers, shifted, only="quality")
    assert [check.metric for check in result.failures] == ["OverallQuality"]
    assert evaluate(numbers, shifted, only="quality", fail_under={"quality": 0.3}).passed
    assert evaluate(numbers, shifted, only="quality", ignore=["age", "amount", "score"]).passed


@pytest.mark.parametrize(
    ("rows", "least", "verdict"),
    [
        (100, 0.999, "failed"),
        (100, 0.99, "passed with warnings"),
        (1, 1, "failed"),
        (0, 0.999, "passed"),
    ],
)
def test_fail_under_holds_each_validity_check_to_the_score(rows, least, verdict):
    synthetic = FRESH.with_columns(hired=pl.when(rows > ROW).then(pl.lit("X")).otherwise("hired"))
    result = evaluate(REAL, synthetic, only="validity", fail_under={"validity": least})
    assert result.scores["validity"] > min(least, 0.999)
    assert result.verdict == verdict
    assert any(check.status == "fail" for check in result.checks) == (verdict == "failed")
    assert ("<failure" in result.to_junit()) == (verdict == "failed")
    assert all(check.advice for check in result.findings)


def test_the_strict_gate_fails_a_number_just_outside_the_range():
    assert not evaluate(REAL, FRESH, only="validity", fail_under={"validity": 1}).passed


def test_symptoms_are_listed_under_their_cause():
    result = evaluate(REAL, FRESH.with_columns(score=pl.lit(0.5)).drop("amount"))
    assert [problem.title for problem in result.problems] == [
        "Missing tables, rows or columns",
        "Columns that hold one value",
    ]
    listed = [at for problem in result.problems for at in problem.findings + problem.symptoms]
    assert sorted(listed) == [at for at, check in enumerate(result.checks) if check.is_finding]
    assert all(problem.symptoms for problem in result.problems[1:])
    assert str(result).count("What to do:") == 2


def test_a_missing_column_hides_no_other_problem():
    synthetic = FRESH.drop("amount").filter(pl.col("town") != "Lakewood")
    assert "Categories that are lost" in [p.title for p in evaluate(REAL, synthetic).problems]


def test_a_near_miss_ranks_ahead_of_a_wreck_with_a_better_score():
    typo = pl.when(ROW < 4).then(pl.lit("springfield")).otherwise("town")
    candidates = {
        "wreck": FRESH.with_columns(
            town=pl.when(ROW % 40 == 0).then(pl.lit("?")).otherwise("town")
        ),
        "copy": REAL,
        "near miss": FRESH.with_columns(pl.col("score") * 1.5, town=typo).filter(
            pl.col("score").abs() < 3.5
        ),
        "fresh": FRESH,
    }
    ranking = synthcheck.compare(REAL, candidates)
    assert [result.name for result in ranking] == ["fresh", "near miss", "wreck", "copy"]
    assert ranking[1].scores["quality"] < ranking[2].scores["quality"]
    assert "A near miss: it fails only on 4 invalid entries" in str(ranking[1])


def test_rows_of_a_parent_are_said_to_be_the_parents():
    parents = pl.DataFrame({"shop_id": range(300)})
    real = {"shops": parents, "sales": pl.DataFrame({"shop_id": [*range(300), *range(200)]})}
    synthetic = real | {"sales": pl.DataFrame({"shop_id": [*range(300), *[7] * 200]})}
    check = check_of(evaluate(real, synthetic), "CardinalityBoundaryAdherence", "shop_id")
    assert check.message.endswith("See row 8 of 'shops'.")


def test_a_table_without_rules_says_that_none_was_learned():
    assert "Rules    none to learn" in str(evaluate(REAL.select("score"), FRESH.select("score")))


@needs_shared
def test_adult_candidates_come_out_as_a_person_would_have_them():
    adult = SHARED / "data" / "adult"
    names = ["holdout", "synthetic_mostly", "synthetic_gretel", "synthetic_gaussian_copula"]
    paths = {name: adult / f"{name}.csv.gz" for name in reversed(names)}
    holdout, mostly, gretel, copula = ranking = synthcheck.compare(adult / "real.csv.gz", paths)
    assert [result.name for result in ranking] == names
    assert (holdout.verdict, mostly.verdict) == ("passed", "passed with warnings")
    assert [(c.cause, c.columns) for c in gretel.failures] == [
        ("Garbled categories", ["native-country"])
    ]
    assert len(copula.findings) > 80
    assert len(copula.problems) <= 9
    assert command("evaluate", adult / "real.csv.gz", paths["synthetic_mostly"]).status == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (pl.col("called").dt.truncate("1d"), "at midnight in all of"),
        (pl.col("called").dt.truncate("1m"), "on the minute in all of"),
        (pl.col("called") + pl.duration(hours=ROW % 2 * 9), "between 06:00 and 18:00"),
        (pl.col("called") + pl.duration(days=ROW % 7), "on a weekend"),
    ],
)
def test_times_of_the_day_and_week_are_compared(change, words):
    def calls(seed):
        week, day, second = np.random.default_rng(seed).integers(0, [200, 5, 9 * 3600], (3000, 3)).T
        seconds = (week * 7 + day) * 86400 + 9 * 3600 + second
        return pl.DataFrame(
            {"called": np.datetime64("2021-01-04", "us") + (seconds * 10**6).astype("m8[us]")}
        )

    assert not evaluate(calls(0), calls(1)).findings
    check = check_of(evaluate(calls(0), calls(1).with_columns(change)), "CalendarPattern", "called")
    assert (check.status, words in check.message) == ("warn", True), check


def test_lost_rounding_does_not_explain_a_shift():
    real, fresh = (np.random.default_rng(seed).uniform(10, 90, 2000).round(2) for seed in (1, 2))
    sides = pl.DataFrame({"cost": real}), pl.DataFrame({"cost": fresh * 1.5})
    result = synthcheck.evaluate(*sides, only="quality,rules")
    leading = {result.checks[problem.findings[0]].metric for problem in result.problems}
    assert leading >= {"StepRule", "KSComplement"}


def test_exact_copies_lead_the_near_ones():
    real = people(1, 1500)
    nudged = real.tail(700).with_columns(pl.col("amount") + 0.5)
    synthetic = pl.concat([real.head(600), nudged, people(2, 200)])
    result = synthcheck.evaluate(real, synthetic, only="privacy")
    assert result.problems[0].title == "Copies of real rows"


def test_a_copy_is_not_recommended_while_privacy_is_unchecked(tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in ("real", "fresh")]
    for seed, path in enumerate(paths):
        people(seed, 300).write_csv(path)
    out = command("evaluate", paths[0], *paths, "--only=quality", "--target=age").out
    assert "Check the privacy of real.csv before you ship it" in out
    assert "The option 'target' played no part, since it acts only in utility" in out
