import numpy as np
import polars as pl
import pytest

from synthcheck import evaluate


def interactions(real, synthetic, metadata=None, **options):
    checks = evaluate(real, synthetic, metadata, only="utility", **options).checks
    return [check for check in checks if check.metric == "Interaction"]


def flags(seed, xor, rows=2000, others=3):
    random = np.random.default_rng(seed)
    a, b, c = random.random((3, rows)) < 0.5
    noise = {f"n{at}": random.normal(size=rows) for at in range(others)}
    return pl.DataFrame({"a": a, "b": b, "c": a ^ b if xor else c} | noise)


def test_fresh_rows_give_one_passing_check():
    (check,) = interactions(flags(1, True), flags(2, True))
    assert (check.status, check.columns) == ("pass", [])


@pytest.mark.parametrize("others", [0, 100, 400])
def test_a_lost_xor_is_found(others):
    (check,) = interactions(flags(1, True, 600, others), flags(2, False, 600, others))
    assert (check.status, check.columns) == ("warn", ["a", "b", "c"])
    assert "against none of the real ones" in check.message


def test_the_shares_are_those_of_all_rows():
    real, synthetic = flags(1, False, 30_000), flags(2, True, 30_000)
    (check,) = interactions(real, synthetic)
    chosen = {name: f"'{name}' is True" in check.details["where"] for name in "abc"}
    for side, table in (("real", real), ("synthetic", synthetic)):
        assert check.details[side] == pytest.approx(len(table.filter(**chosen)) / len(table))


def trial(seed, in_minority, in_others=1.0, rows=6000):
    random = np.random.default_rng(seed)
    group = random.choice(["north", "south", "island"], rows, p=[0.5, 0.42, 0.08])
    dose = random.normal(size=rows)
    response = np.where(group == "island", in_minority, in_others) * dose + random.normal(size=rows)
    return pl.DataFrame({"group": group, "dose": dose, "response": response})


def test_an_effect_that_is_reversed_in_one_group(tmp_path):
    real, synthetic = trial(1, -1), trial(2, 1)
    (check,) = interactions(real, synthetic)
    assert check.columns == ["dose", "group", "response"]
    assert "'group' is 'island'" in check.message
    real.reverse().select(real.columns[::-1]).write_csv(tmp_path / "table.csv")
    assert interactions(tmp_path / "table.csv", synthetic, memory="200KB") == [check]


@pytest.mark.parametrize("seed", range(3))
def test_changed_columns_and_pairs_are_no_interaction(seed):
    def table(seed, link, mean):
        covariance = np.full((4, 4), link) + (1 - link) * np.eye(4)
        rows = np.random.default_rng(seed).multivariate_normal([mean, 0, 0, 0], covariance, 20_000)
        return pl.DataFrame(rows)

    for link, mean in ((0.8, 1), (0.4, 0), (0, 0.5)):
        (check,) = interactions(table(seed, 0.8, 0), table(seed + 10, link, mean))
        assert check.status == "pass"


def test_chance_is_judged_by_entity():
    def visits(seed):
        return pl.concat([flags(seed, False, 80).with_row_index("patient")] * 50)

    columns = {name: {"sdtype": "boolean"} for name in "abc"} | {"patient": {"sdtype": "id"}}
    columns |= {f"n{at}": {"sdtype": "numerical"} for at in range(3)}
    (check,) = interactions(visits(1), visits(2), {"columns": columns, "sequence_key": "patient"})
    assert check.status == "pass"


def test_two_columns_have_no_triple():
    (check,) = interactions(flags(1, True).select("a", "b"), flags(2, True).select("a", "b"))
    assert check.status == "not_applicable"
