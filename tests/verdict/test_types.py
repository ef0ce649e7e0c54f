"""Types, keys and rounding are judged as a person would, from frames and from CSV alike."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from scipy.stats import ks_2samp
from support import check_of

import synthcheck
from synthcheck.checks.score import ABSENT_DATA
from synthcheck.reports import DiagnosticReport
from synthcheck.single_column import BoundaryAdherence, KSComplement

ROWS = 600
NOT_ROUNDED = "Values are not rounded as the real ones are"
DAYS = [dt.date(2021, 1, 1) + dt.timedelta(row * 7 % 500) for row in range(ROWS)]
DIGIT_DAYS = np.array([int(f"{day:%Y%m%d}") for day in DAYS])


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(params=["frames", "csv"])
def stored(request, tmp_path):
    def store(side, columns):
        frame = pl.DataFrame(columns)
        if request.param == "frames":
            return frame
        (tmp_path / side).mkdir(exist_ok=True)
        frame.write_csv(tmp_path / side / "table.csv")
        return tmp_path / side / "table.csv"

    return store


@pytest.fixture
def run(stored):
    def evaluate(real, synthetic, only=("validity", "rules"), **options):
        sides = stored("real", real), stored("synthetic", synthetic)
        return synthcheck.evaluate(*sides, only=list(only), **options)

    return evaluate


def described(data):
    (table,) = synthcheck.infer_metadata(data)["tables"].values()
    return table["columns"]


@pytest.mark.parametrize(
    ("name", "real", "new"),
    [
        ("claims", [0, 1, 3], [2]),
        ("duration", [3, 6, 12], [9, 5]),
        ("term", [12, 24, 36, 60], [48, 50]),
        ("pets", [0] * 9 + [1] * 6 + [2] * 3 + [3] * 2, [1]),
        ("num_rooms", [1, 2, 3], [2]),
    ],
)
def test_counts_are_numbers(stored, run, name, real, new):
    table = {name: real * 60}
    assert described(stored("real", table))[name]["sdtype"] == "numerical"
    assert not run(table, {name: (real + new) * 50}).findings


@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float64, pl.String])
@pytest.mark.parametrize("name", ["visit_date", "seen"])
def test_eight_digits_can_be_a_date(run, name, dtype):
    wrong = np.where(np.arange(ROWS) % 4, DIGIT_DAYS, 20210332 + np.arange(ROWS) % 68)
    real, synthetic = ({name: pl.Series(days).cast(dtype)} for days in (DIGIT_DAYS, wrong))
    assert not run(real, real).findings
    assert not run(real, {name: DAYS}).findings
    check = check_of(run(real, synthetic), "BoundaryAdherence", name)
    assert (check.status, check.failed_rows) == ("fail", ROWS // 4)


def test_other_eight_digits_are_no_dates(stored, random):
    columns = {
        "visit_date": DIGIT_DAYS,
        "order_id": DIGIT_DAYS,
        "phone": DIGIT_DAYS,
        "amount": random.integers(19_000_000, 21_000_000, ROWS),
        "ticket": 20210101 + np.arange(ROWS),
        "batch": 20210101 + np.arange(ROWS) % 25,
    }
    found = described(stored("real", columns))
    assert [name for name in found if found[name]["sdtype"] == "datetime"] == ["visit_date"]
    assert found["visit_date"]["datetime_format"] == "%Y%m%d"


@pytest.mark.parametrize("order", [1, -1])
def test_ids_that_change_between_numbers_and_words_fail(run, order):
    ids = [31000003 + 7 * np.arange(ROWS), [f"tag-{row}" for row in range(ROWS)]]
    sides = [{"id": each, "size": np.arange(ROWS) / 7} for each in ids[::order]]
    check = check_of(run(*sides), "TableStructure")
    assert (check.status, check.score) == ("fail", pytest.approx(1 / 3))
    assert (check.cause, list(check.details["changed_types"])) == (
        "Columns of another type",
        ["id"],
    )
    assert (
        run(*sides).scores
        == synthcheck.evaluate(*map(pl.DataFrame, sides), only=["validity", "rules"]).scores
    )


@pytest.mark.parametrize("orphan", ["9999", "007"])
def test_keys_match_by_value(stored, orphan):
    def side(name, keys):
        users = stored(f"{name} users", {"id": range(1, 21)})
        return {"users": users, "orders": stored(f"{name} orders", {"user_id": keys})}

    keys = [str(row % 20 + 1) for row in range(200)]
    real, synthetic = side("real", keys), side("synthetic", [orphan] * 50 + keys[50:])
    result = synthcheck.evaluate(real, synthetic, only="validity")
    check = check_of(result, "ReferentialIntegrity", "user_id")
    assert (check.status, check.failed_rows) == ("fail", 50)
    assert "same defect" not in check.message


@pytest.mark.parametrize(("parent", "column"), [("t1", "y"), ("a", "data_id")])
def test_a_short_table_name_makes_no_foreign_key(stored, parent, column):
    child = stored("child", {column: np.arange(ROWS) % 50})
    data = {parent: stored("parent", {"id": range(50)}), "other": child}
    assert not synthcheck.infer_metadata(data).get("relationships")


@pytest.mark.parametrize("rows", [ROWS, 50_000])
@pytest.mark.parametrize("sign", [1, -1])
def test_noise_at_zero_is_ignored(random, rows, sign):
    clean = np.where(random.random(rows) < 0.8, 0, random.integers(100, 9000, rows) / 100)
    noisy = clean + 0.1 + 0.2 - 0.3
    for real, synthetic in ((clean, noisy), (noisy, clean), (clean, clean + 0.3 - 0.2 - 0.1)):
        assert KSComplement.compute(sign * real, sign * synthetic) > 0.995
        assert BoundaryAdherence.compute(sign * real, sign * synthetic) == 1


def test_noise_at_zero_is_no_finding(run, random):
    clean = np.where(random.random(ROWS) < 0.8, 0, random.integers(100, 9000, ROWS) / 100)
    noisy = clean + 0.3 - 0.2 - 0.1
    assert not run({"x": clean}, {"x": noisy}, only=("validity", "quality", "rules")).findings


def test_tiny_values_are_told_apart(random):
    small, large = random.random(ROWS), random.random(ROWS)
    for real, synthetic in (
        (small * 1e-15, large * 2e-15),
        (10 ** (-60 * small), 10 ** (-200 * large)),
        (np.where(small < 0.8, 0, small), np.where(large < 0.8, large * 1e-20, large)),
    ):
        wanted = 1 - ks_2samp(real, synthetic).statistic
        assert KSComplement.compute(real, synthetic) == pytest.approx(wanted)
    assert BoundaryAdherence.compute(np.array([1e-20, 1]), np.array([1e-30])) == 0


@pytest.mark.parametrize("levels", [4, 30])
def test_a_float_and_a_count_make_no_dependency(run, random, levels):
    count = random.integers(1, levels + 1, ROWS)
    real = {"size": count, "log": np.log(count)}
    result = run(real, real | {"log": np.log(count) + random.normal(0, 1e-4, ROWS)}, ["rules"])
    assert "DependencyRule" not in {check.metric for check in result.checks}


@pytest.mark.parametrize("name", ["plan", "plan_code"])
def test_a_category_still_determines_a_price(run, random, name):
    plan = random.integers(0, 5, ROWS)
    real = {name: [f"p{n}" for n in plan] if name == "plan" else plan, "price": plan * 10 + 9.99}
    (finding,) = run(real, real | {"price": real["price"] + 0.003}, ["rules"]).findings
    assert (finding.metric, finding.cause) == ("DependencyRule", "Impossible rows")


@pytest.mark.parametrize(
    ("step", "claim"),
    [
        (0.01, "has at most 2 decimals"),
        (0.25, "is a multiple of 0.25"),
        (5, "is a multiple of 5"),
        (50, "is a multiple of 50"),
        (1, "is a whole number"),
    ],
)
def test_lost_rounding_is_one_finding(run, random, step, claim):
    real, fresh = (random.integers(1, 900, ROWS) * step for _ in range(2))
    for same in (fresh, fresh.astype(np.float32), fresh.astype(np.float32).astype(float)):
        assert not run({"x": real}, {"x": same}, ["rules"]).findings
    (finding,) = run({"x": real}, {"x": fresh + step * 0.37}, ["rules"]).findings
    assert (finding.status, finding.cause, finding.failed_rows) == ("fail", NOT_ROUNDED, ROWS)
    assert (finding.details["rule"], finding.details["step"]) == (f"'x' {claim}", step)
    parameter = "increment_value" if step >= 1 else "step"
    assert finding.constraint["parameters"][parameter] == step


def test_unrounded_numbers_have_no_step(run, random):
    columns = {f"x{power}": (1 + random.random(ROWS)) * 10.0**power for power in (-15, 0, 10, 18)}
    columns["narrow"] = (50 + random.random(ROWS)).astype(np.float32).astype(float)
    assert "StepRule" not in {check.metric for check in run(columns, columns, ["rules"]).checks}


def moments(random, seconds):
    return pl.from_epoch(pl.Series(1_600_041_600 + random.integers(0, 900, ROWS) * seconds))


@pytest.mark.parametrize("seconds", [86_400, 3_600, 900, 60, 1])
def test_lost_times_of_day(run, random, seconds):
    real, fresh = ({"at": moments(random, seconds)} for _ in range(2))
    assert not run(real, fresh, ["rules"]).findings
    late = {"at": fresh["at"] + dt.timedelta(seconds=seconds / 2)}
    (finding,) = run(real, late, ["rules"]).findings
    assert (finding.metric, finding.cause) == ("TimeOfDayRule", NOT_ROUNDED)
    assert finding.details["step_seconds"] == seconds


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Kolkata", "Europe/London"])
def test_midnight_in_another_zone(run, random, zone):
    real, fresh = ({"at": moments(random, 86_400).dt.replace_time_zone(zone)} for _ in range(2))
    result = run(real, fresh, ["rules"])
    assert [(check.metric, check.status) for check in result.checks] == [("TimeOfDayRule", "pass")]


def test_steps_are_the_same_when_streamed(tmp_path, random):
    cents = np.sort(random.integers(0, 90_000, 30_000))
    price = pl.Series(np.where(cents < 80_000, cents // 25 * 25, cents) / 100).scatter(5, None)
    real, synthetic = pl.DataFrame({"price": price}), pl.DataFrame({"price": price * 1.1})
    real.write_csv(tmp_path / "table.csv")
    streamed = synthcheck.evaluate(tmp_path / "table.csv", synthetic, only="rules", memory="200KB")
    assert streamed.checks == synthcheck.evaluate(real, synthetic, only="rules").checks
    assert streamed.findings[0].details["step"] == 0.01


def test_one_row_of_a_tiny_table_can_be_chance(run):
    real = {"x": np.arange(100) * 3.0}
    assert not run(real, {"x": [3.0, 6.0, 9.0, 12.0, 7.5]}, ["rules"]).findings
    assert not run(real, {"x": [3.1, 6.1, 9.1, 12.1, 7.5]}, ["rules"]).passed


def test_missing_and_extra_columns_have_their_causes(run):
    one, two = {"a": [1.5, 2.5]}, {"a": [1.5, 2.5], "b": [0.5, 3.5]}
    assert {check.cause for check in run(two, one).findings} == {ABSENT_DATA.title}
    check = check_of(run(one, two), "TableStructure")
    assert (check.cause, check.details["extra_columns"]) == ("Extra tables or columns", ["b"])


def test_a_report_names_a_column_of_another_type(stored):
    real, report = {"a": [1.5, 2.5], "b": [0.5, 3.5]}, DiagnosticReport()
    sides = stored("real", real), stored("synthetic", real | {"b": ["x", "y"]})
    with pytest.warns(UserWarning, match="text in the column 'b'") as caught:
        report.generate(*sides, verbose=False)
    assert str(caught[0].message) in report.notes
