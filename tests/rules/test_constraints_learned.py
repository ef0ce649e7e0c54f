"""The constraints that put a learned rule as plain data."""

import datetime as dt
import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import check_of

import synthcheck
from synthcheck.errors import InputError
from synthcheck.multi_table import ConstraintAdherence
from synthcheck.multi_table.statistical import constraints as c


def broken(constraint, real=None, **columns):
    """Give the rows of a table that break a constraint."""
    if real is not None:
        constraint.fit(pl.DataFrame(real))
    (valid,) = constraint.is_valid(pl.DataFrame(columns, strict=False)).values()
    return np.flatnonzero(~valid).tolist()


@pytest.mark.parametrize(
    ("operators", "result"),
    [
        ("++", 19),
        ("+-", 11),
        ("--", 5),
        ("**", 144),
        ("*/", 9),
        ("//", 1),
        ("+*", 24),
        ("-/", 11.25),
    ],
)
def test_a_formula_follows_the_usual_precedence(operators, result):
    formula = c.Formula("r", ["a", "b", "c"], list(operators))
    cells = {"a": [12, 12, None, 12], "b": [3] * 4, "c": [4] * 4}
    assert broken(formula, **cells, r=[result, result + 1e-9, 0.0, None]) == [1]


def test_a_formula_allows_for_the_rounding_that_is_declared_and_no_more():
    cells = {"a": [10.0] * 4, "b": [-2.0] * 4, "r": [-20.0, -20.5, -20.51, -19.5]}
    assert broken(c.Formula("r", ["a", "b"], ["*"]), **cells) == [1, 2, 3]
    assert broken(c.Formula("r", ["a", "b"], ["*"], tolerance=0.5), **cells) == [2]
    assert broken(c.Formula("r", ["a", "b"], ["*"], column_tolerances=[0, 0.05]), **cells) == [2]
    assert broken(c.Formula("r", ["a", "b"], ["*"], relative_tolerance=0.01), **cells) == []


def test_a_formula_ignores_float_noise_and_a_divisor_of_zero_but_not_infinity():
    total = c.Formula("r", ["a", "b"], ["+"])
    assert broken(total, a=[0.1, math.inf, 1.0], b=[0.2, -math.inf, 1], r=[0.3, 0, math.inf]) == [
        1,
        2,
    ]
    narrow = pl.Series([0.1, 0.1], dtype=pl.Float32)
    assert broken(total, a=narrow, b=[0.2, 0.2], r=[0.3, 0.3001]) == [1]
    share = c.Formula("r", ["a", "b"], ["/"], factor=-100, constant=1)
    assert broken(share, a=[1, 1, 1], b=[4, 0, 4], r=[-24, 7, 26]) == [2]


def test_a_date_plus_a_duration():
    start = [dt.datetime(2024, 1, 31, 12)] * 3
    end = [dt.datetime(2024, 2, 29, 12), dt.datetime(2024, 3, 1, 12), dt.datetime(2025, 1, 31, 12)]
    cells = {"a": start, "b": pl.Series(end, dtype=pl.Datetime("ns"))}
    assert broken(c.DateOffset("a", "b", "n"), **cells, n=[29, 29, None]) == [1]
    assert broken(c.DateOffset("a", "b", "n", tolerance=1), **cells, n=[29, 29, 364]) == [2]
    assert broken(c.DateOffset("a", "b", "n", "months"), **cells, n=[1, 1, 12]) == [1]
    assert broken(c.DateOffset("a", "b", "n", 43_200), **cells, n=[58, 60, math.inf]) == [2]
    assert broken(c.DateOffset("a", "b", unit="years", constant=1), **cells) == [0, 1]
    spans = [dt.timedelta(29)] * 3
    assert broken(c.DateOffset("a", "b", "n", "microseconds"), **cells, n=spans) == [1, 2]


def test_an_age_in_whole_years():
    age = c.DateOffset("born", "on", "age", "years", constant=0.5, tolerance=0.5)
    days = ["1990-06-14", "1990-06-14", "1990-06-16", "1990-06-16"]
    assert broken(age, born=["1960-06-15"] * 4, on=days, age=[29, 30, 29, 30]) == [1, 2]


def test_bounds_under_a_condition():
    cells = {"kind": ["a", "a", "b", None, "a"], "n": [1.0, 5.5, 9.0, 9.0, None]}
    assert broken(c.ConditionalBounds("n", "kind", ["a"], max_value=5), **cells) == [1]
    assert broken(c.ConditionalBounds("n", "kind", ["b", None], max_value=5), **cells) == [2, 3]
    days = ["2024-01-01", "2024-03-01", "2024-01-01", "2024-01-01"]
    late = c.ConditionalBounds("day", "n", conditional_min=2, min_value=dt.date(2024, 3, 1))
    assert broken(late, day=days, n=[2, 2, 1, None]) == [0]
    narrow = pl.Series([0.1, 0.1], dtype=pl.Float32)
    exact = c.ConditionalBounds("n", "x", [0.1], max_value=0.1)
    assert broken(exact, x=narrow, n=narrow * pl.Series([1, 2], dtype=pl.Float32)) == [1]


@pytest.mark.parametrize("value", [1, True, "1"])
def test_a_condition_on_a_text_file_needs_no_type(value, tmp_path):
    (tmp_path / "t.csv").write_text("flag,n\n1,5\n0,5\n1,0\n0,0\n")
    assert (
        c.ConditionalBounds("n", "flag", [value], max_value=0).get_score(tmp_path / "t.csv") == 0.75
    )


def test_a_mapping_leaves_new_and_missing_values_free():
    real = {"a": [1, 2, 3], "b": ["x", "y", None]}
    cells = {"a": [1, 1, 9, 1, 3, None], "b": ["x", "y", "x", None, "z", "x"]}
    assert broken(c.FixedMapping("a", "b"), real, **cells) == [1]
    assert broken(c.FixedMapping("a", "b", "missing"), real, **cells) == [3, 4]
    assert broken(c.FixedMapping("a", "b", "each_other"), real, **cells) == [1, 2]


def test_steps_curves_and_equal_columns():
    assert broken(c.FixedStep("n", 0.25), n=[0.75, 0.8, None, -1.0]) == [1]
    days = [dt.datetime(1950, 1, 1), dt.datetime(2024, 1, 1, 6), None]
    assert broken(c.FixedTimeStep("at", 86_400), at=days) == [1]
    assert broken(c.Equality(["a", "b"]), a=days, b=[days[1]] * 3) == [0]
    real = {"a": np.arange(1, 1000), "b": 1 / np.arange(1, 1000)}
    falling = c.FixedCurve("a", "b", rising=False)
    assert broken(falling, real, a=[100, 100, 500], b=[1 / 105, 1 / 200, 1 / 500]) == [1]


def shop(seed, faults=0):
    """Orders with a composite key, and their lines. The first `faults` of each table are wrong."""
    random = np.random.default_rng(seed)
    order = np.sort(random.integers(0, 190, 700))
    cents, placed = random.integers(100, 9000, 700), random.integers(19_000, 19_300, 200)
    wrong, early = np.arange(200) < faults, np.arange(700) < faults
    orders = {
        "shop": np.arange(200) % 2,
        "no": np.arange(200) // 2,
        "total": np.bincount(order, cents, 200) / 100 + wrong / 100,
        "lines": np.bincount(order, minlength=200) + wrong,
        "placed": pl.Series(placed).cast(pl.Date),
        "replaces": np.arange(200) // 2,
        "id": np.arange(200),
    }
    sent = placed[order] + np.where(early, -1, random.integers(0, 9, 700))
    lines = {"shop": order % 2, "no": order // 2, "price": cents / 100}
    lines["sent"] = pl.Series(sent).cast(pl.Date)
    return {"orders": pl.DataFrame(orders), "lines": pl.DataFrame(lines)}


def described(**sdtypes):
    return {"columns": {name: {"sdtype": sdtype} for name, sdtype in sdtypes.items()}}


def related(parent, parent_key, child, child_key):
    keys = {"parent_primary_key": parent_key, "child_foreign_key": child_key}
    return {"parent_table_name": parent, "child_table_name": child, **keys}


KEY = {"shop": "id", "no": "id"}
SHOP = {
    "tables": {
        "orders": described(
            **KEY, total="numerical", lines="numerical", placed="datetime", replaces="id", id="id"
        )
        | {"primary_key": list(KEY)},
        "lines": described(**KEY, price="numerical", sent="datetime"),
    },
    "relationships": [related("orders", list(KEY), "lines", list(KEY))],
}


def declare(class_name, **parameters):
    return {"class_name": class_name, "parameters": parameters}


CHILDREN = {"table_name": "orders", "child_table_name": "lines"}
PARENT = {"parent_table_name": "orders", "parent_column_name": "placed"}
FAMILY = [
    declare("ChildCount", **CHILDREN, column_name="lines"),
    declare("ChildTotal", **CHILDREN, column_name="total", child_column_name="price"),
    declare("ParentInequality", table_name="lines", column_name="sent", operator=">=", **PARENT),
]


def saved(tables, folder):
    folder.mkdir()
    for name, table in tables.items():
        table.write_parquet(folder / f"{name}.parquet")
    return folder


@pytest.mark.parametrize("memory", [None, "100KB"])
def test_parents_and_children_name_their_rows(memory, tmp_path):
    real, synthetic = saved(shop(0), tmp_path / "real"), saved(shop(1, 60), tmp_path / "made")
    options = {"memory": memory, "invalid_rows": tmp_path / "rows.csv", "only": "validity"}
    result = synthcheck.evaluate(real, synthetic, SHOP, constraints=FAMILY, **options)
    for columns in (["lines"], ["total", "lines.price"], ["sent", "orders.placed"]):
        check = check_of(result, "ConstraintAdherence", *columns)
        assert (check.status, check.rows) == ("fail", list(range(60)))
    rows = pl.read_csv(tmp_path / "rows.csv").filter(pl.col("reasons").str.contains("Constraint"))
    assert dict(rows["table"].value_counts().rows()) == {"orders": 60, "lines": 60}
    assert "'sent' >= 'placed' of its 'orders' row" in json.dumps(result.to_dict())


def test_a_total_may_skip_the_childless_and_allow_for_rounding():
    data = shop(0, 200)
    total = {**CHILDREN, "column_name": "total", "child_column_name": "price"}
    childless = (data["orders"]["lines"] == 1).mean()
    assert c.ChildTotal(**total).get_score(data, SHOP) == 0
    assert c.ChildTotal(**total, skip_childless=True).get_score(data, SHOP) == childless
    assert c.ChildTotal(**total, tolerance=0.01).get_score(data, SHOP) == 1
    assert c.ChildTotal(**total, child_tolerance=0.01).get_score(data, SHOP) + childless == 1


@pytest.mark.parametrize("memory", [None, "100KB"])
def test_a_table_can_be_its_own_parent(memory, tmp_path):
    orders = shop(0)["orders"]
    folder = saved({"orders": orders}, tmp_path / "data")
    metadata = {"tables": {"orders": SHOP["tables"]["orders"] | {"primary_key": "id"}}}
    own = {"table_name": "orders", "foreign_key": "replaces"}
    given = [
        declare("ParentInequality", **own, column_name="placed", operator=">", **PARENT),
        declare("ChildCount", **own, column_name="lines", child_table_name="orders"),
    ]
    options = {"constraints": given, "only": "validity", "memory": memory}
    result = synthcheck.evaluate(folder, folder, metadata, **options)
    early = orders["placed"] <= orders["placed"][orders["replaces"]]
    assert check_of(result, "ConstraintAdherence", "placed").rows == early.arg_true().to_list()
    miscounted = orders["lines"] != (orders["id"] < 100).cast(int) * 2
    assert check_of(result, "ConstraintAdherence", "lines").rows == miscounted.arg_true().to_list()


@pytest.mark.parametrize("constraint", FAMILY)
def test_a_missing_key_or_table_scores_0(constraint):
    data = shop(0)
    for made in ({"orders": data["orders"]}, data | {"lines": data["lines"].drop("no")}):
        result = synthcheck.evaluate(data, made, SHOP, constraints=[constraint], only="validity")
        (check,) = (check for check in result.checks if check.metric == "ConstraintAdherence")
        assert (check.status, check.score) == ("fail", 0)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: c.Formula("r", ["a", "b"], ["**"]), "wrong operators"),
        (lambda: c.Formula("r", ["a", "b"], []), "needs 1 operator for 2 columns"),
        (lambda: c.Formula("r", ["a"], [], tolerance=-1), "wrong tolerance"),
        (lambda: c.Formula("r", ["a"], [], tolerance=math.nan), "wrong tolerance"),
        (lambda: c.Formula("r", ["a"], [], column_tolerances=[]), "one of column_tolerances"),
        (lambda: c.DateOffset("a", "b", unit="day"), "no unit 'day'"),
        (lambda: c.FixedTimeStep("a", 7), "divide a day"),
        (lambda: c.ConditionalBounds("a", "b", ["x"]), "a min_value or a max_value"),
        (lambda: c.ConditionalBounds("a", "b", max_value=1), "either conditional_values"),
        (lambda: c.ConditionalBounds("a", "b", ["x"], min_value=2, max_value=1), "2 above 1"),
        (lambda: c.ConditionalBounds("a", "b", ["x"], min_value="soon"), "dates such as"),
        (lambda: c.ParentInequality("t", "a", "after", "u", "b"), "wrong operator"),
    ],
)
def test_a_wrong_parameter_is_an_error(make, words):
    with pytest.raises(InputError, match=words):
        make()


@pytest.mark.parametrize(
    ("constraint", "words"),
    [
        (c.DateOffset("placed", "total", table_name="orders"), "needs dates"),
        (c.ConditionalBounds("placed", "no", [1], max_value=3, table_name="orders"), "ISO form"),
        (c.ChildCount("lines", "price", "orders"), "no relationship from 'orders' to 'lines'"),
        (c.ChildCount("lines", "price", "orders", "no"), "gives 'lines' a primary key"),
        (c.ChildCount("orders", "lines", "lines", "no"), "as many columns"),
        (c.ParentInequality("lines", "sent", "<", "orders", "total"), "numbers with dates"),
    ],
)
def test_a_constraint_that_does_not_suit_the_data(constraint, words):
    with pytest.raises(c.ConstraintNotApplicableError, match=words):
        constraint.get_score(shop(0), SHOP)


def test_a_cell_of_the_wrong_type_breaks_a_formula():
    real = pd.DataFrame({"a": [1, 2], "b": [2, 4]})
    twice = declare("Formula", result_column_name="b", column_names=["a"], operators=[], factor=2)
    check = ConstraintAdherence.explain(real, real.assign(a=[1, "two"]), None, twice)
    assert check.rows == [1]
    assert "'b' = 2 * 'a'" in check.message
