import subprocess
import sys
from functools import partial

import numpy as np
import polars as pl
import pytest
from patients import analysis, patients, shuffled
from sklearn.datasets import load_diabetes
from support import SHARED, needs_shared

from synthcheck import evaluate
from synthcheck.errors import InputError

prediction = partial(analysis, "Prediction")
STAGE = pl.when(pl.col("cost") < 90).then(pl.lit("low")).when(pl.col("cost") < 110)
REAL, FRESH, HOLDOUT = (
    patients(seed).with_columns(
        stage=STAGE.then(pl.lit("mid")).otherwise(pl.lit("high")), rare=pl.col("cost") > 138
    )
    for seed in (1, 2, 3)
)


@pytest.mark.parametrize("target", ["ill", "stage", "cost", "rare"])
def test_fresh_rows_pass_and_a_shuffled_target_fails(target):
    check = prediction(REAL, FRESH, target=target)
    assert (check.status, check.columns) == ("pass", [target])
    assert check.details["measure"] == ("R2" if target == "cost" else "AUC")
    assert "generator has presumably seen" in check.message
    broken = prediction(REAL, shuffled(FRESH, target), target=target)
    assert broken.status == "fail"
    assert broken.advice


def test_a_lost_feature_warns_and_is_named():
    real, holdout = (table.select("age", "dose", "ill") for table in (REAL, HOLDOUT))
    check = prediction(real, shuffled(FRESH[real.columns], "age"), holdout=holdout, target="ill")
    assert check.status == "warn"
    assert "less from 'age'" in check.message
    assert "1,500 holdout rows" in check.message
    assert 0 < check.details["interval"][0] < check.details["gap"] < check.details["interval"][1]


def test_a_small_table_is_compared_with_as_few_real_rows():
    check = prediction(patients(1, 3000), patients(2, 200), target="cost")
    assert check.status == "pass"
    assert "about 160 rows" in check.message


def test_a_target_that_real_rows_cannot_predict_is_said_to_be_so():
    check = prediction(REAL, FRESH, target="noise")
    assert (check.status, check.score) == ("not_applicable", None)
    assert "do not clearly predict" in check.message


@pytest.mark.parametrize(
    ("values", "spec", "reason"),
    [
        (pl.int_range(pl.len()), {"sdtype": "id"}, "sdtype 'id'"),
        (pl.format("note {}", "cost"), {"sdtype": "text"}, "sdtype 'text'"),
        (pl.col("town"), {"sdtype": "categorical", "pii": True}, "PII"),
        (pl.lit("same"), {"sdtype": "categorical"}, "only one value"),
        (pl.lit(None, pl.Float64), {"sdtype": "numerical"}, "always missing"),
        (pl.int_range(pl.len()), {"sdtype": "categorical"}, "no two classes"),
    ],
)
def test_an_unusable_target_has_a_reason(values, spec, reason):
    metadata = {"columns": {"cost": {"sdtype": "numerical"}, "y": spec}}
    real, fresh = (table.select("cost", y=values) for table in (REAL, FRESH))
    check = prediction(real, fresh, metadata, target="y")
    assert check.status == "not_applicable"
    assert reason in check.message


@pytest.mark.parametrize(
    "synthetic",
    [
        FRESH.drop("ill"),
        FRESH.clear(),
        FRESH.with_columns(ill=pl.lit("no")),
        FRESH.with_columns(ill=pl.lit(None, pl.String)),
        FRESH.with_columns(pl.col("ill").str.to_uppercase()),
    ],
)
def test_a_target_that_the_generator_ruined_fails(synthetic):
    check = prediction(REAL, synthetic, target="ill")
    assert (check.status, check.score) == ("fail", 0)


def test_an_unknown_target_is_an_error():
    with pytest.raises(InputError, match="Did you mean 'cost'"):
        evaluate(REAL, FRESH, target="costs")


def test_order_and_container_change_nothing():
    options = {"target": "ill", "groups": "age", "only": "utility"}
    others = (t.reverse().select(reversed(t.columns)).to_pandas() for t in (REAL, FRESH))
    first, second = (
        {
            c.metric: c
            for c in evaluate(*sides, **options).checks
            if c.group == "Models and Analyses"
        }
        for sides in ((REAL, FRESH), others)
    )
    assert first == second


def test_rare_classes_are_not_named():
    towns = np.where(np.arange(1500) < 3, "Tinyville", REAL["town"].to_numpy())
    real = REAL.with_columns(town=pl.Series(towns.tolist()))
    assert "Tinyville" not in str(prediction(real, real, target="town").to_dict())


def test_without_a_target_it_says_how_to_run_it():
    check = prediction(REAL, FRESH)
    assert (check.status, check.columns) == ("not_applicable", [])
    assert "--target" in check.message


def test_importing_the_checks_does_not_load_scikit_learn():
    modules = ", ".join(f"synthcheck.checks.utility.{m}" for m in ("prediction", "subgroups"))
    script = f"import sys, {modules}; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


@needs_shared
@pytest.mark.parametrize(
    ("name", "auc", "status"), [("mostly", 0.92, "pass"), ("gaussian_copula", 0.76, "warn")]
)
def test_adult(name, auc, status):
    files = "real.csv.gz", f"synthetic_{name}.csv.gz", "metadata.json", "holdout.csv.gz"
    *given, holdout = (SHARED / "data/adult" / file for file in files)
    check = prediction(*given, holdout=holdout, target="income")
    assert check.status == status
    assert check.details["real"] == pytest.approx(0.925, abs=0.01)
    assert check.details["synthetic"] == pytest.approx(auc, abs=0.02)


def test_the_classes_of_a_balanced_panel_are_not_chosen_against_the_other_side():
    rows = pl.int_range(3000, eager=True).shuffle(seed=0)
    table = pl.DataFrame(
        {"site": "s" + (rows % 95).cast(pl.String), "size": rows % 95 + rows / 1e4}
    )
    metadata = {"columns": {"site": {"sdtype": "categorical"}, "size": {"sdtype": "numerical"}}}
    assert not prediction(table[150:], table[:150], metadata, target="site").is_finding


@pytest.mark.parametrize("seed", [0, 5, 8])
def test_a_shuffled_number_fails_on_a_small_table(seed):
    table = pl.DataFrame(load_diabetes(as_frame=True).frame.sample(frac=1, random_state=seed))
    real, fresh = table[:221], table[221:]
    assert prediction(real, fresh, target="target").status == "pass"
    assert prediction(real, shuffled(fresh, "target"), target="target").status == "fail"


def test_a_small_table_keeps_a_signal_that_is_not_linear():
    real, fresh = (patients(s, 400).with_columns(cost=pl.col("dose").abs()) for s in (1, 2))
    assert prediction(real, fresh, target="cost").details["real"] > 0.8
    assert prediction(real, shuffled(fresh, "cost"), target="cost").status == "fail"


def test_a_gain_within_chance_is_put_down_to_too_few_rows():
    real, fresh = (patients(seed, 60).select("age", "cost") for seed in (1, 2))
    check = prediction(real, shuffled(fresh, "cost"), target="cost")
    assert "too few rows to tell" in check.message


@pytest.mark.parametrize(("cases", "status"), [(8, "not_applicable"), (20, "fail")])
def test_a_constant_target_fails_unless_chance_explains_it(cases, status):
    real = REAL.with_columns(cost=pl.col("cost") * (pl.int_range(pl.len()) < cases))
    check = prediction(real, FRESH.with_columns(cost=0.0), target="cost")
    assert check.status == status
    assert "no model can learn it" in check.message


@pytest.mark.parametrize("cost", [pl.col("cost") * 1e-300, pl.col("cost").cast(pl.Int64) + 2**62])
def test_the_scale_of_a_target_changes_nothing(cost):
    check = prediction(*(t.with_columns(cost) for t in (patients(1), patients(2))), target="cost")
    usual = prediction(patients(1), patients(2), target="cost")
    assert check.status == "pass"
    assert check.details["real"] == pytest.approx(usual.details["real"], abs=0.02)
