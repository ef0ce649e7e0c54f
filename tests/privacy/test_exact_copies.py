import json
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, check_of, command, needs_shared

from synthcheck import evaluate

ADULT = SHARED / "data" / "adult"


def people(seed, rows=400):
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "plan": random.choice(["free", "pro"], rows),
            "spend": random.normal(100, 20, rows),
            "age": random.integers(18, 90, rows),
        }
    )


def answers(seed, rows, columns=3, levels=3):
    cells = np.random.default_rng(seed).choice(list("abcdefghij"[:levels]), (rows, columns))
    return pl.DataFrame(cells, orient="row")


def copies(real, synthetic, *metadata, **options):
    return check_of(evaluate(real, synthetic, *metadata, only="privacy", **options), "ExactCopies")


@needs_shared
@pytest.mark.parametrize(
    ("name", "rows", "status"),
    [
        ("holdout", 24, "pass"),
        ("synthetic", 0, "pass"),
        ("synthetic_synthpop", 512, "fail"),
        ("synthetic_flip10", 20_367, "fail"),
    ],
)
def test_the_command_gives_the_known_answers_on_adult(name, rows, status):
    files = ADULT / "real.csv.gz", ADULT / f"{name}.csv.gz"
    run = command("evaluate", *files, "--only", "privacy", "--json", "-")
    (check,) = (c for c in json.loads(run.out)["checks"] if c["metric"] == "ExactCopies")
    assert (check["failed_rows"], check["status"], run.status) == (rows, status, status == "fail")
    assert check["expected"] == pytest.approx(1 - 24 / 24_421)


def test_copies_under_new_keys_are_found_and_no_value_is_shown():
    real = people(1)
    synthetic = pl.concat([people(2, 360), real.head(40)]).with_columns(id=np.arange(400) + 900)
    check = copies(real, synthetic)
    assert (check.status, check.failed_rows, check.score, check.expected) == ("fail", 40, 0.9, 1)
    assert list(check.rows) == list(range(360, 400))
    assert check.values == {}
    assert f"{real['spend'][0]:.4f}"[:-1] not in check.message


def test_a_copy_with_fake_names_and_other_parents_is_still_a_copy():
    real = people(1).with_columns(name=pl.lit("Ann"), shop=pl.col("id") % 2)
    synthetic = real.with_columns(name=pl.lit("Bob"), shop=1 - pl.col("shop"))
    sdtypes = {"plan": "categorical", "spend": "numerical", "name": "name", "shop": "categorical"}
    metadata = {
        "tables": {
            "people": {"columns": {name: {"sdtype": kind} for name, kind in sdtypes.items()}},
            "shops": {"columns": {"shop": {"sdtype": "id"}}, "primary_key": "shop"},
        },
        "relationships": [
            {"parent_table_name": "shops", "parent_primary_key": "shop"}
            | {"child_table_name": "people", "child_foreign_key": "shop"}
        ],
    }
    shops = pl.DataFrame({"shop": [0, 1]})
    sides = ({"people": table, "shops": shops} for table in (real, synthetic))
    checks = evaluate(*sides, metadata, only="privacy").checks
    found = {c.table: (c.status, c.failed_rows) for c in checks if c.metric == "ExactCopies"}
    assert found == {"people": ("fail", 400), "shops": ("not_applicable", None)}


@pytest.mark.parametrize(("real_rows", "synthetic_rows"), [(300, 300), (300, 30_000), (5000, 50)])
def test_rows_that_all_match_by_chance_pass(real_rows, synthetic_rows):
    check = copies(answers(1, real_rows), answers(2, synthetic_rows))
    assert (check.status, check.failed_rows, check.expected) == ("pass", synthetic_rows, 0)
    assert "by chance" in check.message


@pytest.mark.parametrize("synthetic_rows", [500, 50_000])
def test_the_baseline_holds_for_any_number_of_synthetic_rows(synthetic_rows):
    real = answers(1, 2000, 4, 10)
    check = copies(real, answers(2, synthetic_rows, 4, 10))
    assert check.status == "pass"
    assert check.score == pytest.approx(check.expected, abs=0.04)
    assert copies(real, real.sample(synthetic_rows, with_replacement=True, seed=1)).status == "fail"


def test_a_copied_lookup_table_fails_and_can_be_waived():
    plans = {"plans": people(1, 8).drop("id")}
    real, synthetic = (plans | {"people": people(seed, 50).drop("id")} for seed in (2, 3))
    (check,) = evaluate(real, synthetic, only="privacy").failures
    assert "--ignore plans" in check.message
    assert "--ignore" not in copies(plans, plans).message
    assert evaluate(real, synthetic, only="privacy", ignore="plans").passed
    assert evaluate(real, synthetic, only="privacy", ignore="plans:ExactCopies").passed


def test_copies_too_few_to_be_beyond_chance_warn_where_no_real_row_has_a_twin():
    check = copies(people(1, 2), people(1, 2))
    assert (check.status, check.failed_rows) == ("warn", 2)
    assert check.cause == "A few copies of real rows"


def test_the_holdout_gives_the_baseline_where_repeats_were_removed():
    real, synthetic = answers(1, 1500, 3, 10).unique(), answers(2, 1000, 3, 10)
    real = real.sort(real.columns).head(300)
    assert copies(real, synthetic).status == "fail"
    check = copies(real, synthetic, holdout=answers(3, 1000, 3, 10))
    assert check.status == "pass"
    assert check.expected == pytest.approx(0.7, abs=0.04)


def test_a_small_holdout_hides_no_copies():
    real = people(1)
    synthetic = pl.concat([real.head(30), people(2)])
    assert copies(real, synthetic, holdout=people(3, 5)).status == "fail"


def test_a_holdout_that_is_the_real_table_is_questioned():
    real = people(1)
    check = copies(real, real, holdout=real)
    assert check.status == "warn"
    assert "held out" in check.message


def test_values_match_by_meaning_not_by_storage(tmp_path):
    real = pd.DataFrame(
        {
            "n": pd.array([1, None, 2**53 + 1, 0], "Int64"),
            "x": np.array([0.1, np.nan, 3.0, -0.0], "float32"),
            "c": pd.Categorical(["a", None, "b", "a"], ["z", "b", "a"]),
            "d": pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-04"]),
        }
    )
    (tmp_path / "s.csv").write_text(
        "d,c,x,n\n2020-01-01, a ,0.1,1\n,,NA,\n2020-01-03,b,3,9007199254740992\n"
        "2020-01-04,a,0.0,0\n,,oops,\n"
    )
    assert list(copies(real, tmp_path / "s.csv").rows) == [0, 1, 3]


def test_a_broken_synthetic_table_does_not_pass():
    real = people(1)
    assert (copies(real, real.clear()).status, copies(real, real.clear()).score) == ("fail", 0)
    assert copies(real, real.select("id")).status == "fail"
    assert copies(real, real.drop("age")).failed_rows == 400


def test_rows_that_share_only_a_hash_prefix_are_told_apart():
    # With 2**23 rows, 40 bits of each hash are compared, and some dozens of those collide.
    half = 1 << 22
    values = np.random.default_rng(0).integers(2**62, size=2 * half)
    assert len(np.unique(values)) == len(values)
    real, synthetic = (pl.DataFrame({"x": part}) for part in (values[:half], values[half - 7 :]))
    assert copies(real, synthetic, {"columns": {"x": {"sdtype": "numerical"}}}).failed_rows == 7


ROWS = st.lists(
    st.tuples(st.sampled_from(["a", "b", None]), st.sampled_from([0.0, -0.0, 1.5, None])),
    min_size=1,
    max_size=12,
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(ROWS, ROWS)
def test_the_counts_equal_those_of_plain_python(real, synthetic):
    schema = {"c": pl.String, "x": pl.Float64}
    metadata = {"columns": {"c": {"sdtype": "categorical"}, "x": {"sdtype": "numerical"}}}
    check = copies(*(pl.DataFrame(t, schema, orient="row") for t in (real, synthetic)), metadata)
    seen = Counter(real)
    assert list(check.rows) == [place for place, row in enumerate(synthetic) if row in seen]
    assert check.expected == pytest.approx(sum(seen[row] == 1 for row in real) / len(real))


@pytest.mark.parametrize("memory", [None, "16KB"])
@pytest.mark.parametrize("float_format", [None, "%.15g"])
def test_float_noise_hides_no_copy(tmp_path, float_format, memory):
    real = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 8))).add_prefix("x")
    real.loc[::9, "x0"] = np.nan
    real.to_csv(tmp_path / "copy.csv", index=False, float_format=float_format)
    real.to_parquet(tmp_path / "real.parquet")
    pd.read_csv(tmp_path / "copy.csv").to_parquet(tmp_path / "copy.parquet")
    paths = tmp_path / "real.parquet", tmp_path / "copy.parquet"
    check = check_of(evaluate(*paths, only="privacy", memory=memory), "ExactCopies")
    assert check.status == "fail"
    assert check.failed_rows == 200


@pytest.mark.parametrize(("start", "step"), [(2.0**50, 1), (-(2.0**40), -1), (0.5, 1e-10)])
def test_close_numbers_are_no_copies(start, step):
    real = pl.DataFrame({"x": start + 2 * step * np.arange(19)})
    metadata = {"columns": {"x": {"sdtype": "numerical"}}}
    result = evaluate(real, real + step, metadata, only="privacy")
    assert check_of(result, "ExactCopies").failed_rows == 0


@pytest.mark.parametrize("memory", [None, "200KB"])
@pytest.mark.parametrize("towards", [np.inf, -np.inf])
def test_noise_at_the_edge_of_any_rounding_hides_no_copy(tmp_path, towards, memory):
    cells = np.random.default_rng(0).normal(size=(3000, 4))
    bits = cells.view(np.int64)
    bits[:2000] &= -1 << 13
    bits[:1000] += 4096 - (np.arange(1000) % 2)[:, None]  # Either side of halfway.
    bits[1000:2000] += np.array([4096, 3200, 2304, 1408])  # On four grids' edges at once.
    cells[2000:2500, 0] = 2**24 + 1 + 2 * np.arange(500)  # Halfway between two float32.
    paths = tmp_path / "real.parquet", tmp_path / "copy.parquet"
    for path, side in zip(paths, (cells, np.nextafter(cells, towards)), strict=True):
        pl.DataFrame(side, orient="row").write_parquet(path)
    assert copies(*paths, memory=memory).failed_rows == 3000


@pytest.mark.parametrize("seed", range(3))
def test_copies_cannot_hide_behind_the_repeats_of_other_rows(seed):
    random = np.random.default_rng(seed)
    groups = random.random((40, 3))

    def bookings(in_groups):
        cells = np.vstack([groups[random.integers(0, 40, in_groups)], random.random((2000, 3))])
        return pl.DataFrame(random.permutation(cells[:2000]), orient="row")

    real = bookings(300)
    assert check_of(evaluate(real, bookings(300), only="privacy"), "ExactCopies").status == "pass"
    leaking = pl.concat([real[:200], bookings(0)[200:]])
    check = check_of(evaluate(real, leaking, only="privacy"), "ExactCopies")
    lone = real.is_unique()[:200].sum()
    assert (check.status, check.failed_rows) == ("fail", 200)
    assert f"But {lone} of them match a real row that occurs just once" in check.message
