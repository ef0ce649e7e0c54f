"""Near copies, isolated rows and copied columns, all without a holdout."""

import numpy as np
import polars as pl
import pytest
from support import SHARED, check_of, needs_shared

from synthcheck import compare, evaluate

ADULT = SHARED / "data" / "adult"


def people(seed, rows):
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "born": np.datetime64("1940-01-01") + random.integers(0, 25_000, rows).astype("m8[D]"),
            "district": random.integers(0, 900, rows) * 7,
            "sex": random.choice(["F", "M"], rows),
            "income": random.lognormal(10, 1, rows).round(2),
            "bmi": random.normal(25, 4, rows).round(2),
            "ward": random.choice(list("abcdefgh"), rows),
        }
    )


def nudged(table):
    return table.with_columns(
        pl.col("income") * 1.0001, pl.col("bmi") + 0.01, pl.col("born") + pl.duration(days=1)
    )


def privacy(real, synthetic, **options):
    return evaluate(real, synthetic, only="privacy", **options)


@pytest.mark.parametrize("sizes", [(300, 300), (3000, 300), (300, 3000), (60_000, 60_000)])
def test_fresh_rows_have_no_finding(sizes):
    assert not privacy(people(1, sizes[0]), people(2, sizes[1])).findings


def test_a_tenth_of_nudged_rows_fails_and_is_named():
    real = people(1, 2000)
    check = check_of(privacy(real, pl.concat([nudged(real[:200]), people(2, 1800)])), "NearCopies")
    assert check.status == "fail"
    assert check.failed_rows == len(check.rows)
    assert len(set(check.rows) & set(range(200))) >= 190
    assert check.failed_rows <= 220


def test_a_fiftieth_of_nudged_rows_warns():
    real = people(1, 3000)
    synthetic = pl.concat([nudged(real[:60]), people(2, 2940)])
    assert check_of(privacy(real, synthetic), "NearCopies").status == "warn"


@pytest.mark.parametrize("rows", [8000, 60_000])
def test_the_file_of_invalid_rows_searches_what_the_sample_left_out(tmp_path, rows):
    real, copied = people(1, rows), rows // 10
    synthetic = pl.concat([nudged(real[:copied]), people(2, rows - copied)])
    result = privacy(real, synthetic, invalid_rows=tmp_path / "rows.csv")
    check = check_of(result, "NearCopies")
    assert (check.status, check.failed_rows) == ("fail", None)
    assert "seeded sample" in check.message
    listed = pl.read_csv(tmp_path / "rows.csv").filter(pl.col("reasons").str.contains("NearCopies"))
    assert (listed["row"] <= copied).sum() >= 0.9 * copied
    assert len(listed) <= 1.2 * copied


def test_order_container_and_memory_change_nothing(tmp_path):
    real = people(1, 60_000)
    synthetic = pl.concat([nudged(real[:6000]), people(2, 20_000)])
    real.reverse().write_csv(tmp_path / "table.csv")
    synthetic.write_parquet(tmp_path / "synthetic.parquet")
    ways = (
        privacy(real, synthetic),
        privacy(real.select(reversed(real.columns)).to_pandas(), synthetic.to_pandas()),
        privacy(tmp_path / "table.csv", tmp_path / "synthetic.parquet", memory="8MB"),
    )
    for metric in ("NearCopies", "IsolatedRowCopies"):
        first, *others = (check_of(result, metric) for result in ways)
        assert first.is_finding
        assert [other.to_dict() for other in others] == [first.to_dict()] * 2


def test_a_copy_with_a_changed_cell_ranks_last():
    real = people(1, 1500)
    candidates = {"nudged": nudged(real), "broken": people(2, 1500).drop("ward")}
    ranking = compare(real, candidates | {"fresh": people(3, 1500)})
    assert [result.name for result in ranking] == ["fresh", "broken", "nudged"]
    assert "Below #2, as this one fails on privacy." in str(ranking)
    assert "so close a fit" in str(ranking[2])
    assert "so close a fit" not in str(ranking[0])


def test_what_was_not_run_stands_beside_the_verdict():
    text = str(privacy(people(1, 500), people(2, 500)))
    assert "nothing found" not in text
    assert "Not run: singling out" in text
    assert "--holdout" in text


@pytest.mark.parametrize("change", [nudged, lambda table: table])
@pytest.mark.parametrize("rows", [1000, 60_000])
def test_one_copy_of_an_isolated_row_warns(change, rows):
    loner = people(9, 1).with_columns(income=pl.lit(9e7), bmi=pl.lit(95.0), ward=pl.lit("z"))
    real = pl.concat([people(1, rows), loner, people(1, 3)])
    result = privacy(real, pl.concat([people(2, rows), change(loner)]))
    check = check_of(result, "IsolatedRowCopies")
    assert (check.status, list(check.rows)) == ("warn", [rows])


@pytest.mark.parametrize("rows", [200, 5000, 100_000])
def test_identifying_columns_that_are_copied_together_fail(rows):
    real, names = people(1, rows), ["born", "district", "sex"]
    check = check_of(
        privacy(real, people(2, rows).with_columns(real[names])), "CopiedColumns", *names
    )
    assert (check.status, check.failed_rows) == ("fail", rows)


def test_columns_that_are_each_resampled_are_not_copied_together():
    real = people(1, 5000)
    shuffled = real.select(pl.col(name).shuffle(at) for at, name in enumerate(real.columns))
    assert not privacy(real, shuffled).findings


def test_a_full_grid_of_shops_and_days_is_not_copied():
    def sales(seed):
        shop, day = np.divmod(np.arange(6000), 200)
        return pl.DataFrame(
            {
                "shop": [f"shop {number}" for number in shop],
                "day": np.datetime64("2024-01-01") + day.astype("m8[D]"),
                "region": [f"region {number % 6}" for number in shop],
                "takings": np.random.default_rng(seed).lognormal(size=6000),
                "visits": np.random.default_rng(seed + 9).poisson(50, 6000),
            }
        )

    assert check_of(privacy(sales(1), sales(2)), "CopiedColumns").status == "pass"


def test_a_panel_is_no_near_copy_of_another_but_its_nudged_copy_is():
    def panel(seed):
        shop, month = np.divmod(np.arange(600), 20)
        noise = np.random.default_rng(seed).normal(size=(2, 600))
        cells = {"shop": [f"s{n}" for n in shop], "month": [f"m{n}" for n in month]}
        return pl.DataFrame(cells | {"sales": 100 + shop + noise[0], "costs": noise[1]})

    real = panel(1)
    assert not privacy(real, panel(2)).findings
    check = check_of(privacy(real, real.with_columns(pl.col("sales") + 1e-4)), "NearCopies")
    assert check.status == "fail"
    assert "form a grid: 'month' and 'shop'" in check.message


def test_a_real_table_that_was_loaded_twice_hides_no_copy():
    real = people(1, 1000)
    twice = pl.concat([real, real])
    assert check_of(privacy(twice, real), "ExactCopies").status == "warn"
    assert check_of(privacy(twice, nudged(real)), "NearCopies").status == "fail"
    assert not privacy(twice, people(2, 1000)).findings


def test_the_training_rows_as_a_holdout_excuse_nothing():
    real = people(1, 1000)
    assert not privacy(real, nudged(real), holdout=real).passed
    warning = check_of(privacy(real, people(2, 1000), holdout=real), "ExactCopies")
    assert warning.status == "warn"
    assert "really held out" in warning.message


def test_a_check_that_could_not_have_seen_copies_says_so_beside_the_verdict():
    real = people(1, 2000).select("sex", "ward")
    assert "Could not tell: exact copies. Rows match by chance so often" in str(privacy(real, real))


def test_an_id_of_people_in_a_flat_table_keeps_one_persons_value_rare():
    visits = pl.DataFrame({"patient_id": np.arange(1000) // 20, "diagnosis": ["flu", "cold"] * 500})
    real = visits.with_columns(
        diagnosis=pl.when(pl.col("patient_id") < 2)
        .then(pl.lit("Huntington"))
        .when(pl.col("patient_id") > 25)
        .then(pl.lit("asthma"))
        .otherwise("diagnosis")
    )
    result = evaluate(real, visits)
    assert any(check.columns == ["diagnosis"] for check in result.findings)
    assert "Huntington" not in str(result) + result.to_html()


@needs_shared
def test_adult():
    real, holdout = (pl.read_csv(ADULT / f"{name}.csv.gz") for name in ("real", "holdout"))
    assert not privacy(real, holdout).findings
    assert not privacy(real, ADULT / "synthetic_mostly.csv.gz").findings
    moved = privacy(real, real.with_columns(pl.col("fnlwgt") + 1))
    assert [problem.title for problem in moved.problems] == ["Near copies of real rows"]
    extreme = real.top_k(7, by=["capital-gain", "fnlwgt"])
    check = check_of(privacy(real, pl.concat([extreme, holdout[:5493]])), "IsolatedRowCopies")
    assert (check.status, list(check.rows)) == ("warn", list(range(7)))
