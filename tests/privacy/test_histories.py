"""Privacy where rows belong to people: copied histories, and chance judged by person."""

import numpy as np
import polars as pl
import pytest

from synthcheck import evaluate

SDTYPES = {"person": "id", "day": "datetime", "state": "categorical", "weight": "numerical"}
SDTYPES |= {"height": "numerical", "pulse": "numerical", "born": "numerical", "plan": "categorical"}
SDTYPES |= {"postcode": "categorical", "surname": "last_name"}
COMMON = ["person", "day", "state"]
VARIED = ["person", "day", "weight", "height", "pulse"]


def visits(seed, columns, people=200, length=12):
    """Each person has a level of their own, so their rows are far nearer than those of others."""
    random, rows = np.random.default_rng(seed), people * length

    def own(values):
        return np.repeat(values, length)

    def level(mean):
        return own(random.normal(mean, 10, people)) + random.normal(0, 0.5, rows)

    return pl.DataFrame(
        {
            "person": own(np.arange(people)) + 1000 * seed,
            "day": np.datetime64("2024-01-01")
            + np.tile(np.arange(length) * 7, people).astype("m8[D]"),
            "state": random.choice(["well", "ill", "away"], rows),
            "weight": level(80),
            "height": level(170),
            "pulse": level(70),
            "born": own(random.integers(0, 20_000, people)),
            "postcode": own(random.integers(1000, 1100, people)),
            "plan": own(random.choice(list("abcdefgh"), people)),
            "surname": own([f"Name{n}" for n in random.integers(0, 3000, people)]),
        }
    ).select(columns)


def described(table):
    return {"columns": {name: {"sdtype": SDTYPES[name]} for name in table.columns}}


def metadata(table):
    return described(table) | {"sequence_key": "person", "sequence_index": "day"}


def privacy(real, synthetic, **options):
    return evaluate(real, synthetic, metadata(real), only="privacy", **options)


def check(result, metric):
    return next(each for each in result.checks if each.metric == metric)


def copies(real, people):
    return real.filter(pl.col("person") % 1000 < people).with_columns(pl.col("person") + 50_000)


def with_copies(columns, people):
    real = visits(1, columns)
    return real, pl.concat([visits(2, columns), copies(real, people)])


@pytest.mark.parametrize("columns", [COMMON, VARIED, list(SDTYPES)])
@pytest.mark.parametrize("held_out", [False, True])
def test_other_people_pass(columns, held_out):
    holdout = visits(3, columns) if held_out else None
    assert not privacy(visits(1, columns), visits(2, columns), holdout=holdout).findings


def test_histories_show_where_single_rows_prove_nothing(tmp_path):
    real, synthetic = with_copies(COMMON, 20)
    result = privacy(real, synthetic, invalid_rows=tmp_path / "rows.csv")
    (found,) = result.findings
    assert (found.metric, found.status, found.failed_rows) == ("CopiedHistories", "fail", 240)
    assert list(found.rows) == list(range(2400, 2640))
    assert found.details["matched_entities"] == 20
    assert found.score == pytest.approx(1 - 240 / 2640)
    assert pl.read_csv(tmp_path / "rows.csv")["person"].unique().len() == 20


def test_the_order_of_rows_hides_no_history():
    real, synthetic = with_copies(COMMON, 20)
    shuffled = synthetic.sample(fraction=1, shuffle=True, seed=0)
    assert check(privacy(real, shuffled), "CopiedHistories").failed_rows == 240


def test_a_shift_of_each_persons_own_hides_no_history():
    real, synthetic = with_copies(COMMON, 20)
    shifted = synthetic.with_columns(pl.col("day") + pl.duration(days=pl.col("person") % 97 + 1))
    found = check(privacy(real, shifted), "CopiedHistories")
    assert (found.status, found.failed_rows, found.details["times"]) == ("fail", 240, "shifted")


def test_other_times_hide_no_history_of_varied_rows():
    real, synthetic = with_copies(VARIED, 20)
    moved = synthetic.with_columns(pl.col("day") + pl.duration(days=pl.int_range(pl.len()) % 5))
    found = check(privacy(real, moved), "CopiedHistories")
    assert (found.status, found.failed_rows, found.details["times"]) == ("fail", 240, "any")


def test_noise_on_the_numbers_hides_no_history():
    real, synthetic = with_copies([*COMMON, "weight"], 30)
    moved = pl.col("weight") + 0.1, pl.col("day") + pl.duration(days=45)
    found = check(privacy(real, synthetic.with_columns(moved)), "CopiedHistories")
    assert (found.status, found.details["times"]) == ("fail", "unmeasured")
    assert 30 <= found.details["matched_entities"] <= 32


def test_nine_copied_people_are_more_than_people_recorded_twice():
    assert check(privacy(*with_copies(VARIED, 9)), "CopiedHistories").status == "fail"


def test_one_copied_person_warns_however_many_rows_they_have():
    result = privacy(*with_copies(VARIED, 1))
    assert check(result, "CopiedHistories").status == "warn"
    assert check(result, "ExactCopies").status == "warn"


def test_a_history_that_many_have_is_nobodys():
    def healthy(table, people):
        well = pl.when(pl.col("person") % 1000 < people).then(pl.lit("well"))
        return table.with_columns(state=well.otherwise("state"))

    result = privacy(healthy(visits(1, COMMON), 20), healthy(visits(2, COMMON), 150))
    assert check(result, "CopiedHistories").status == "pass"


def test_histories_that_all_recur_are_inconclusive():
    real = visits(1, COMMON, length=2)
    assert "inconclusive" in check(privacy(real, copies(real, 200)), "CopiedHistories").details


def family(seed):
    people = visits(seed, ["person", "plan", "postcode"], length=1)
    return {"people": people, "visits": visits(seed, COMMON, length=2)}


def family_metadata():
    tables = {name: described(table) for name, table in family(1).items()}
    tables["people"]["primary_key"] = "person"
    link = {"parent_table_name": "people", "child_table_name": "visits"}
    link |= {"parent_primary_key": "person", "child_foreign_key": "person"}
    return {"tables": tables, "relationships": [link]}


def leaky_family():
    return {n: pl.concat([t, copies(family(1)[n], 40)]) for n, t in family(2).items()}


def test_a_parent_shows_with_its_children_where_they_alone_are_common():
    assert not evaluate(family(1), family(2), family_metadata(), only="privacy").findings
    result = evaluate(family(1), leaky_family(), family_metadata(), only="privacy")
    found = check(result, "CopiedFamilies")
    assert (found.table, found.status) == ("people", "fail")
    assert len(set(found.rows) & set(range(200, 240))) >= 38
    assert check(result, "CopiedHistories").status == "pass"


def test_small_batches_give_the_checks_of_one_batch(tmp_path):
    def saved(name, tables):
        for table, rows in tables.items():
            rows.write_parquet(tmp_path / f"{name}-{table}.parquet")
        return {table: tmp_path / f"{name}-{table}.parquet" for table in tables}

    sides = saved("real", family(1)), saved("synthetic", leaky_family())
    options = {"holdout": saved("holdout", family(3)), "only": "privacy"}
    whole, streamed = (
        evaluate(*sides, family_metadata(), memory=memory, **options).checks
        for memory in (None, "100KB")
    )
    assert streamed == whole
    assert [list(each.rows) for each in streamed] == [list(each.rows) for each in whole]


def test_a_persons_own_repeats_excuse_no_copy():
    columns = ["person", "born", "postcode", "plan"]
    real, synthetic = visits(1, columns), visits(2, columns)
    synthetic = pl.concat([synthetic, copies(real, 40).unique()])
    result = evaluate(real, synthetic, described(real) | {"sequence_key": "person"}, only="privacy")
    assert check(result, "ExactCopies").is_finding


def test_new_rows_of_real_people_are_near_copies():
    real = visits(1, VARIED, length=3)
    noise = np.random.default_rng(0).normal(0, 0.3, (3, len(real)))
    again = copies(real, 200).with_columns(
        pl.col(name) + each for name, each in zip(VARIED[2:], noise, strict=True)
    )
    assert check(privacy(real, again), "NearCopies").status == "fail"


def test_what_stays_the_same_within_a_person_still_identifies_them():
    real, synthetic = visits(1, list(SDTYPES)), visits(2, list(SDTYPES))
    result = privacy(real, synthetic.with_columns(real.select("born", "postcode", "surname")))
    assert check(result, "CopiedColumns").status == "fail"
    assert check(result, "IdentifierReuse").status == "fail"


def test_the_same_shops_on_both_sides_are_no_leak():
    table = visits(1, VARIED, people=60, length=40).rename({"person": "store"})
    table = table.with_columns(pl.format("shop {}", "store").alias("store"))
    shuffled = table.sample(fraction=1, shuffle=True, seed=0)
    result = evaluate(shuffled.head(1200), shuffled.tail(1200), only="privacy")
    assert check(result, "NearCopies").status == "pass"


def test_rows_without_a_key_are_each_their_own():
    def nameless(table):
        return table.with_columns(person=pl.when(pl.col("person") % 1000 >= 50).then("person"))

    real, synthetic = with_copies(VARIED, 100)
    assert not privacy(nameless(real), nameless(visits(2, VARIED))).findings
    found = check(privacy(nameless(real), nameless(synthetic)), "CopiedHistories")
    assert found.failed_rows == 50 * 12


def test_a_value_that_one_person_has_in_many_rows_singles_them_out():
    columns = ["person", "day", "state", "born"]
    real = visits(1, columns)
    synthetic = visits(2, columns).with_columns(real["born"])
    found = check(privacy(real, synthetic, holdout=visits(3, columns)), "SinglingOut")
    assert found.status == "fail"
    assert "values of 'born' that only one synthetic entity has" in found.message


@pytest.mark.parametrize("seed", range(4, 24, 4))
def test_attacks_on_a_few_people_count_people(seed):
    real, synthetic, holdout = (
        visits(seed + side, VARIED, people=14, length=80).with_columns(pl.col("person") % 1000)
        for side in range(3)
    )
    assert privacy(real, synthetic, holdout=holdout).verdict != "failed"
