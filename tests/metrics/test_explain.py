"""`explain` says which values are wrong, where, and why, and keeps rare real values to itself."""

import numpy as np
import pandas as pd
import pytest
from tables import DATABASE, database

from synthcheck import multi_table, single_table
from synthcheck.column_pairs import CardinalityBoundaryAdherence, ReferentialIntegrity
from synthcheck.single_column import BoundaryAdherence, CategoryAdherence, KeyUniqueness


def test_invented_values_with_counts_and_rows():
    real = pd.Series(["free", "pro"] * 5, name="plan")
    check = CategoryAdherence.explain(real, ["free", "gold", None, "gold", "pro"])
    assert (check.status, check.score, check.failed_rows) == ("fail", 0.4, 3)
    assert check.columns == ["plan"]
    assert check.values == {"gold": 2, None: 1}
    assert check.rows == [1, 2, 3]
    assert "'gold' (2 rows)" in check.message


@pytest.mark.parametrize(
    ("valid", "invented", "cause"),
    [
        ("Male", "male", "only in letter case"),
        ("New York", "New  York ", "only in its spaces"),
        ("Germany", "Germnay", "near miss of 'Germany'"),
        (1, "1", "a number stored as text"),
        ("007", 7, "text stored as a number"),
    ],
)
@pytest.mark.parametrize("rows", [1, 5])
def test_causes_are_named_and_rare_values_are_not(valid, invented, cause, rows):
    check = CategoryAdherence.explain([valid] * rows, [invented])
    assert (cause if rows == 5 else cause.partition(" of ")[0]) in check.message
    assert (
        repr(valid) in check.message.partition(":")[2].partition("See")[0].replace("1 distinct", "")
    ) == (rows == 5)
    assert cause in CategoryAdherence.explain([valid] * rows, [invented], reveal=True).message
    assert check.values == {invented: 1}


def test_bounds_give_rows_and_no_real_extreme():
    real = np.r_[np.arange(20, 60), 87]
    check = BoundaryAdherence.explain(real, [30, 999, "unknown", -4000, 50])
    assert (check.status, check.rows) == ("fail", [1, 2, 3])
    assert check.values == {999: 1, -4000: 1, "unknown": 1}
    assert "'unknown'" in check.message
    assert "87" not in repr(check)
    assert "87" in BoundaryAdherence.explain(real, [999], reveal=True).message


@pytest.mark.parametrize("shape", ["normal", "lognormal", "exponential", "random"])
def test_a_fresh_sample_outside_the_range_seldom_fails(shape):
    draw = getattr(np.random.default_rng(0), shape)
    statuses = [
        BoundaryAdherence.explain(draw(size=500), draw(size=800)).status for _ in range(100)
    ]
    assert statuses.count("pass") >= 95
    assert statuses.count("fail") <= 5  # A lone check has the whole allowance.


def test_few_but_far_or_near_but_many_or_declared_fails():
    real = np.random.default_rng(0).normal(40, 10, 2000)
    near = real.max() + 0.1
    assert BoundaryAdherence.explain(real, np.r_[real, near]).status == "pass"
    assert BoundaryAdherence.explain(real, np.r_[real, 999]).status == "fail"
    assert BoundaryAdherence.explain(real, np.r_[real, [near] * 40]).status == "fail"
    assert BoundaryAdherence.explain(real, np.r_[real, near], range_max=real.max()).status == "fail"


def test_repeated_composite_keys():
    synthetic = pd.DataFrame({"a": [1, 1, 1, None], "b": ["x", "y", "x", None]})
    check = KeyUniqueness.explain(synthetic.head(2), synthetic)
    assert (check.status, check.rows) == ("fail", [2, 3])
    assert check.values == {(1, "x"): 1, (None, None): 1}


def test_orphans_warn_only_at_about_the_real_rate():
    parents, children = list(range(90)), list(range(100))
    assert ReferentialIntegrity.explain((parents, children), (parents, children)).status == "warn"
    assert ReferentialIntegrity.explain((parents, children), ([0], children)).status == "fail"
    check = ReferentialIntegrity.explain((children, children), (parents, children))
    assert (check.status, check.rows) == ("fail", list(range(90, 100)))


def test_parents_with_too_many_children():
    parents = list(range(50))
    check = CardinalityBoundaryAdherence.explain((parents, parents), (parents, parents + [7] * 30))
    assert (check.status, check.rows, check.values) == ("fail", [7], {7: 1})


def test_a_mean_is_explained_by_its_worst_parts():
    real = pd.DataFrame({f"c{n}": np.arange(100.0) for n in range(8)})
    synthetic = real.copy()
    for n in range(1, 8):
        synthetic.iloc[:n, n] = 1e6
    check = single_table.BoundaryAdherence.explain(real, synthetic)
    assert (check.status, check.failed_rows) == ("fail", 28)
    assert check.message.startswith("In 'c7': 7 of 100 values are invalid")
    assert check.message.endswith("Not listed: 2 smaller findings.")
    assert "'c2'" not in check.message
    assert single_table.BoundaryAdherence.explain(real, real).status == "pass"


def test_a_mean_over_a_database_names_the_table():
    real, fresh = database(2000, 1), database(2000, 2)
    assert multi_table.KSComplement.explain(real, fresh, DATABASE).status == "pass"
    orders = fresh["orders"]
    shifted = fresh | {"orders": orders.with_columns(amount=orders["amount"] + 9)}
    check = multi_table.KSComplement.explain(real, shifted, DATABASE)
    assert check.status == "warn"
    assert check.message.startswith("In 'orders.amount': Too ")
    thinned = fresh | {"orders": orders[::3]}
    check = multi_table.CardinalityShapeSimilarity.explain(real, thinned, DATABASE)
    assert check.status == "warn"
    assert check.message.startswith("In 'orders.person_id': ")
