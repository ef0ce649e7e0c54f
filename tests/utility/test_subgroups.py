import datetime as dt
from functools import partial

import numpy as np
import polars as pl
import pytest
from patients import analysis, patients

subgroup = partial(analysis, "Subgroup")
REAL, FRESH = patients(1, 4000), patients(2, 4000)
ISLE, ROW = pl.col("town") == "isle", pl.int_range(pl.len())


def on_the_isle(column, values):
    return FRESH.with_columns(pl.when(ISLE).then(values).otherwise(column).alias(column))


def group(check, name):
    return next(group for group in check.details["groups"] if group["group"] == name)


def test_fresh_rows_pass_with_every_groups_figures():
    check = subgroup(REAL, FRESH, groups="town", target="ill")
    assert (check.status, check.columns) == ("pass", ["town"])
    isle = group(check, "isle")
    assert isle["share"]["real"] == len(REAL.filter(ISLE)) / len(REAL)
    assert isle["outcomes"][0]["synthetic"] == (FRESH.filter(ISLE)["ill"] == "yes").mean()
    assert isle["models"][0]["measure"] == "AUC"


@pytest.mark.parametrize(
    ("target", "values"),
    [
        ("ill", pl.lit("no")),
        ("ill", pl.lit(None)),
        ("ill", pl.when(ROW % 3 > 0).then(pl.lit("yes")).otherwise("ill")),
        ("cost", pl.col("cost") - 20),
    ],
)
def test_a_minoritys_changed_outcome_is_a_finding(target, values):
    check = subgroup(REAL, on_the_isle(target, values), groups="town", target=target)
    assert (check.status, check.columns) == ("warn", ["town", target])
    assert check.details["worst"] == "isle"
    assert "'isle' is served worst" in check.message


def test_a_group_whose_model_is_worse_is_found_though_its_rate_is_kept():
    real, fresh = (patients(s, 12_000).drop("cost") for s in (1, 2))
    dose = pl.when(ISLE).then(-pl.col("dose")).otherwise("dose")
    check = subgroup(real, fresh.with_columns(dose=dose), groups="town", target="ill")
    assert "'isle' is served worst: a model of 'ill'" in check.message


def test_outcomes_are_counted_beyond_the_sample():
    real, fresh = (patients(seed, 60_000).select("town", "ill") for seed in (1, 2))
    check = subgroup(real, fresh, groups="town", target="ill")
    assert group(check, "isle")["outcomes"][0]["real"] == (real.filter(ISLE)["ill"] == "yes").mean()


def test_shares_need_no_target():
    assert subgroup(REAL, FRESH, groups="town").status == "pass"
    check = subgroup(REAL, FRESH.filter(~ISLE), groups="town")
    assert (check.status, check.columns) == ("warn", ["town"])
    assert "none of the synthetic rows" in check.message


def test_numbers_are_cut_at_round_edges():
    check = subgroup(REAL, FRESH.filter(pl.col("age") < 60), groups="age")
    edge = float(check.details["worst"].removeprefix("above "))
    assert edge % 1 == 0
    assert group(check, check.details["worst"])["share"]["real"] == (REAL["age"] > edge).mean()


@pytest.mark.parametrize("days", [1, 10, 300])
def test_dates_are_cut_too(days):
    when = pl.lit(dt.datetime(2020, 1, 1)) + pl.duration(minutes=pl.col("dose") * 1440 * days)
    check = subgroup(*(t.select(when=when) for t in (REAL, FRESH)), groups="when")
    assert check.status == "pass"
    assert len(check.details["groups"]) > 2


def test_rare_groups_are_pooled_unless_revealed():
    real, synthetic = (
        table.with_columns(town=pl.when(rows > ROW).then(pl.lit("Tinyville")).otherwise("town"))
        for table, rows in ((REAL, 3), (FRESH, 200))
    )
    check = subgroup(real, synthetic, groups="town", target="cost")
    assert check.details["worst"] == "(other values)"
    assert group(check, "(other values)")["outcomes"] == []
    assert "Tinyville" not in str(check.to_dict())
    assert "'Tinyville'" in subgroup(real, synthetic, groups="town", reveal=True).message


def test_an_unusable_column_has_a_reason():
    same = REAL.with_columns(town=pl.lit("north"))
    assert "no two real groups" in subgroup(same, same, groups="town").message
    assert subgroup(REAL, FRESH.drop("town"), groups="town").status == "fail"


def test_a_pool_of_many_rare_groups_is_quiet_on_fresh_rows():
    """The values that are rare in one sample are, together, commoner in the next."""
    real, fresh = (
        pl.DataFrame({"ward": [f"w{n}" for n in np.random.default_rng(seed).integers(0, 90, 500)]})
        for seed in (1, 2)
    )
    metadata = {"columns": {"ward": {"sdtype": "categorical"}}}
    assert subgroup(real, fresh, metadata, groups="ward").status == "pass"


def test_a_group_is_not_blamed_for_the_share_that_another_left():
    assert "Also" not in subgroup(REAL, FRESH.filter(~ISLE), groups="town").message
    fewer = FRESH.filter(~ISLE, (pl.col("town") == "north") | (ROW % 3 == 0))
    assert "Also served badly: 'south'." in subgroup(REAL, fewer, groups="town").message


def test_two_targets_share_the_closing_sentences():
    real = REAL.with_columns(cost=pl.when(ROW > 100).then("cost"))
    message = subgroup(real, FRESH, groups="town", target=["ill", "cost"]).message
    assert message.count("count all rows") == message.count("presumably") == 1
    assert "Models of 'cost' were trained" in message


def test_a_foreign_key_gets_advice_that_works():
    towns = pl.DataFrame({"town": ["north", "south", "isle"]})
    key = {"town": {"sdtype": "id"}}
    metadata = {
        "tables": {
            "towns": {"columns": key, "primary_key": "town"},
            "patients": {"columns": key | {"copy": {"sdtype": "categorical"}}},
        },
        "relationships": [
            {
                "parent_table_name": "towns",
                "parent_primary_key": "town",
                "child_table_name": "patients",
                "child_foreign_key": "town",
            }
        ],
    }
    sides = [
        {"towns": towns, "patients": table.select("town", copy="town")}
        for table in (REAL, FRESH.filter(~ISLE))
    ]
    assert "copy it to a new column" in subgroup(*sides, metadata, groups="patients.town").message
    assert subgroup(*sides, metadata, groups="patients.copy").details["worst"] == "isle"
