"""The metrics that fit a model: beside SDMetrics, and where they differ from it on purpose."""

import importlib
import math
import random
import subprocess
import sys
from statistics import fmean

import numpy as np
import pandas as pd
import polars as pl
import pytest
from calls import EVERY_MODEL_CALL, FAIRNESS, Data, exported
from support import oracle
from tables import DATABASE, database, in_pandas, people, with_faults

from synthcheck import multi_table, single_table
from synthcheck.errors import IncomputableMetricError, InputError, MissingExtraError
from synthcheck.single_table import data_augmentation
from synthcheck.single_table.efficacy.mlefficacy import MLEfficacy
from synthcheck.single_table.learning.logistic import logistic_weights
from synthcheck.single_table.learning.mixture import DiagonalMixture
from synthcheck.single_table.privacy.loss import InverseCDFDistance, LossFunction

pytestmark = pytest.mark.filterwarnings("ignore")

every_model = pytest.mark.parametrize(
    ("name", "take", "options"), EVERY_MODEL_CALL.values(), ids=EVERY_MODEL_CALL
)
CATEGORIES = {"key_fields": ["plan", "code"], "sensitive_fields": ["active"]}
NUMBERS = {"key_fields": ["age", "noise"], "sensitive_fields": ["income"]}


def plain(rows, seed, drift=0.0):
    """Make a table that SDMetrics handles well: no key, no boolean and nothing missing."""
    table = people(rows, seed, drift).drop("id").drop_nulls()
    return in_pandas(table.with_columns(pl.col("active").cast(pl.Int64)))


def sides(rows):
    return plain(rows, 1), plain(rows + 30, 2, drift=0.5)


def described(table):
    kinds = {"O": "categorical", "M": "datetime"}
    columns = {n: {"sdtype": kinds.get(table[n].dtype.kind, "numerical")} for n in table}
    return {"columns": columns | {"active": {"sdtype": "categorical"}}}


def flat(breakdown, path=()):
    if not isinstance(breakdown, dict):
        return {path: breakdown}
    return {k: v for key, part in breakdown.items() for k, v in flat(part, (*path, key)).items()}


@pytest.mark.parametrize(
    ("name", "rows", "options", "tolerance"),
    [
        ("LogisticDetection", 1500, {}, 0.03),
        ("SVCDetection", 600, {}, 0.07),
        ("BinaryAdaBoostClassifier", 600, {"target": "active"}, 1e-6),
        ("BinaryLogisticRegression", 600, {"target": "active"}, 1e-6),
        ("BinaryDecisionTreeClassifier", 1500, {"target": "active"}, 0.04),
        ("BinaryMLPClassifier", 1500, {"target": "active"}, 0.04),
        ("MulticlassDecisionTreeClassifier", 1500, {"target": "plan"}, 0.03),
        ("MulticlassMLPClassifier", 1500, {"target": "plan"}, 0.03),
        ("LinearRegression", 600, {"target": "age"}, 1e-6),
        ("MLPRegressor", 1500, {"target": "income"}, 0.06),
        ("GMLogLikelihood", 600, {"n_components": 1, "covariance_type": "full"}, 1e-6),
        ("GMLogLikelihood", 600, {"n_components": (1, 2)}, 0.5),
        *((f"Categorical{kind}CAP", 40, CATEGORIES, 1e-9) for kind in ("", "Zero", "Generalized")),
        ("CategoricalNB", 200, CATEGORIES, 1e-9),
        ("CategoricalSVM", 200, CATEGORIES, 1e-9),
        ("CategoricalKNN", 200, CATEGORIES, 0.12),
        ("CategoricalRF", 100, CATEGORIES, 0.1),
        ("NumericalLR", 200, NUMBERS, 0.01),
        ("NumericalSVR", 200, NUMBERS, 0.01),
        ("NumericalMLP", 200, NUMBERS, 0.04),
    ],
)
def test_scores_agree(name, rows, options, tolerance, monkeypatch):
    peer = getattr(oracle("single_table"), name)
    if name == "BinaryLogisticRegression":  # It passes an option that scikit-learn has dropped.
        monkeypatch.delitem(peer.MODEL_KWARGS, "n_jobs")
    np.random.seed(0)  # SDMetrics draws from the global generator.
    wanted = fmean(peer.compute(*sides(rows), **options) for _ in range(1 + 2 * (rows > 200)))
    found = getattr(single_table, name).compute(*sides(rows), **options)
    assert found == pytest.approx(wanted, abs=tolerance)
    assert getattr(single_table, name).normalize(found) == pytest.approx(peer.normalize(found))


def test_an_ensemble_agrees():
    oracle("single_table")

    def score(package):
        privacy = importlib.import_module(f"{package}.single_table.privacy")
        models = privacy.categorical_sklearn
        attackers = [models.CategoricalNBAttacker, models.CategoricalSVMAttacker]
        voters = {"attackers": [*attackers, privacy.cap.GeneralizedCAPAttacker]}
        return privacy.CategoricalEnsemble.compute(*sides(200), **CATEGORIES, model_kwargs=voters)

    assert score("synthcheck") == pytest.approx(score("sdmetrics"), abs=1e-9)


class Gap(LossFunction):
    def __init__(self, p):
        self.p = p

    def measure(self, pred, real):
        return sum(abs(guess - truth) ** self.p for guess, truth in zip(pred, real, strict=True))


@pytest.mark.parametrize(("name", "tolerance"), [("NumericalLR", 1e-9), ("NumericalSVR", 1e-3)])
def test_a_loss_function_of_ones_own_agrees(name, tolerance):
    options = {"key_fields": ["age"], "sensitive_fields": ["income", "noise"], "loss_function": Gap}
    wanted = getattr(oracle("single_table"), name).compute(*sides(100), **options)
    found = getattr(single_table, name).compute(*sides(100), **options)
    assert found == pytest.approx(wanted, rel=tolerance)


def test_percentiles_are_those_of_a_kernel_density():
    from scipy.stats import gaussian_kde

    values, loss = plain(300, 1)["income"], InverseCDFDistance(p=1)
    loss.fit({"income": values}, ["income"])
    wanted = gaussian_kde(values).integrate_box_1d(3, 9)
    assert loss.measure((3,), (9,)) == pytest.approx(wanted, abs=1e-6)


def test_our_own_solvers_agree_with_scikit_learn():
    from sklearn.linear_model import LogisticRegression
    from sklearn.mixture import GaussianMixture

    table = plain(3000, 1)
    rows = table[["age", "income", "noise"]].to_numpy()
    wanted = LogisticRegression(solver="newton-cholesky", tol=1e-9).fit(rows, table["active"])
    found = logistic_weights(rows, table["active"].to_numpy())
    assert found == pytest.approx([*wanted.coef_[0], *wanted.intercept_], abs=1e-4)
    mixture = GaussianMixture(4, covariance_type="diag", random_state=3).fit(rows)
    assert DiagonalMixture(rows, 4, 3).bic(rows) == pytest.approx(mixture.bic(rows))


@pytest.mark.parametrize("model", ["Logistic", "SVC"])
def test_detection_in_a_database_agrees(model):
    peer = oracle("multi_table")

    def tables(seed, drift):
        both = database(300, seed, drift)
        parents = both["people"].select(pl.col("id") - 300 * seed, "plan", "age")
        children = both["orders"].select(pl.col("person_id") - 300 * seed, "amount", "channel")
        return in_pandas({"people": parents, "orders": children.filter(pl.col("person_id") >= 0)})

    np.random.seed(0)
    data, keys = (tables(1, 0), tables(2, 0.5)), [("people", "id", "orders", "person_id")]
    metadata = {"tables": {}}
    for name, table in data[0].items():
        columns = {n: c for n, c in DATABASE["tables"][name]["columns"].items() if n in table}
        metadata["tables"][name] = {"columns": columns}
    for kind, options in (("", {"metadata": metadata}), ("ParentChild", {"foreign_keys": keys})):
        ours, theirs = (getattr(m, f"{model}{kind}Detection") for m in (multi_table, peer))
        wanted = flat(theirs.compute_breakdown(*data, **options)) if not kind else None
        wanted = wanted or {("score",): theirs.compute(*data, **options)}
        assert flat(ours.compute_breakdown(*data, **options)) == pytest.approx(wanted, abs=0.1)


@pytest.mark.parametrize(
    ("module", "name", "options"),
    [
        *(
            (".data_augmentation", f"BinaryClassifier{kind}Efficacy", ("active", 1))
            for kind in ("Precision", "Recall")
        ),
        ("", "EqualizedOddsImprovement", ("active", 1, "plan", "free")),
    ],
)
def test_xgboost_breakdowns_agree(module, name, options):
    pytest.importorskip("xgboost")
    # With few distinct numbers and sorted names, the order of rows and columns plays no part.
    tables = [t[["active", "age", "city", "code", "plan"]] for t in (*sides(900), plain(900, 3))]
    arguments = *tables, described(tables[0]), None, *options
    wanted = getattr(oracle(f"single_table{module}"), name).compute_breakdown(*arguments)
    metric = getattr(data_augmentation if module else single_table, name)
    assert flat(metric.compute_breakdown(*arguments)) == pytest.approx(flat(wanted), abs=1e-6)


@every_model
def test_global_generators_are_left_alone(name, take, options):
    tables = database(300, 1), database(260, 2)
    tables[1]["people"] = with_faults(tables[1]["people"])
    before = random.getstate(), str(np.random.get_state()[1:]), np.random.get_state()[1].tolist()
    score = exported()[name].compute(*(take(Data(t, in_pandas)) for t in tables), **options)
    assert math.isfinite(score)
    assert (random.getstate(), str(np.random.get_state()[1:])) == before[:2]
    assert np.random.get_state()[1].tolist() == before[2]


@every_model
def test_no_synthetic_rows_never_score_well(name, take, options):
    real = database(100, 1)
    empty = {table: frame.clear() for table, frame in real.items()}
    data = (take(Data(tables, pl.DataFrame.clone)) for tables in (real, empty))
    check = exported()[name].explain(*data, **options)
    assert check.status in ("fail", "warn")
    assert check.score == 0


def test_importing_loads_no_model_library():
    script = (
        "import sys, synthcheck.multi_table, synthcheck.single_table.data_augmentation\n"
        "assert not {'sklearn', 'xgboost'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_missing_xgboost_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(MissingExtraError, match=r"synthcheck\[xgboost\]"):
        single_table.EqualizedOddsImprovement.compute(*sides(50), metadata=None, **FAIRNESS)


@pytest.mark.parametrize(
    "fault", [{"plan": "invented"}, {"income": np.nan}, {"age": "old"}, {"city": None}], ids=str
)
def test_detection_sees_broken_columns(fault):
    real, fresh = plain(400, 1), plain(400, 2)
    assert single_table.LogisticDetection.compute(real, fresh) > 0.8
    assert single_table.LogisticDetection.compute(real, fresh.assign(**fault)) < 0.01


def test_huge_numbers_are_unlikely():
    real = plain(100, 1)
    score = single_table.GMLogLikelihood.compute(real, real.assign(age=1e300), n_components=2)
    assert single_table.GMLogLikelihood.normalize(score) == 0


def test_only_the_join_shows_children_of_the_wrong_parents():
    real = database(300, 1)
    mixed = real | {"orders": real["orders"].with_columns(pl.col("person_id").shuffle(0))}
    assert multi_table.SVCDetection.compute(real, mixed, DATABASE) == 1
    assert multi_table.SVCParentChildDetection.compute(real, mixed, DATABASE) < 0.7


def test_the_rarer_text_label_is_positive():
    real, synthetic = sides(300)
    words = [t.assign(active=t["active"].map({1: "yes", 0: "no"})) for t in (real, synthetic)]
    compute = single_table.BinaryAdaBoostClassifier.compute
    assert compute(*words, target="active") == compute(real, synthetic, target="active")


def test_scorers_and_a_target_in_the_metadata():
    real, synthetic = sides(200)
    scorers = [lambda truth, _: len(truth), lambda _, guessed: set(guessed) == set(real["plan"])]
    metadata = described(real) | {"target": "plan"}
    metric = single_table.MulticlassDecisionTreeClassifier
    assert metric.compute(real, synthetic, metadata, scorer=scorers) == (len(real), 1)


def test_ml_efficacy_is_the_mean_of_the_models_that_suit():
    metrics = MLEfficacy, single_table.LinearRegression, single_table.MLPRegressor
    mean, *parts = (metric.compute(*sides(100), target="age") for metric in metrics)
    assert mean == pytest.approx(fmean(parts))


def test_radius_neighbours_guess_the_mean_of_the_near_rows():
    real = pd.DataFrame({"age": [20, 60], "pay": [2, 7]})
    synthetic = pd.DataFrame({"age": [20, 21, 60, 61], "pay": [1, 3, 4, 6]})
    compute = single_table.NumericalRadiusNearestNeighbor.compute
    assert compute(real, synthetic, None, None, ["age"], ["pay"], loss_function=Gap) == 2


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("LinearRegression", {}, "Pass target"),
        ("LinearRegression", {"target": "agee"}, "Did you mean"),
        ("LinearRegression", {"target": "plan"}, "must hold numbers"),
        ("CategoricalCAP", {"key_fields": [], "sensitive_fields": ["plan"]}, "at least one"),
        ("CategoricalEnsemble", CATEGORIES, "attacker classes"),
        ("CategoricalRF", CATEGORIES | {"model_kwargs": {"trees": 3}}, "model_kwargs"),
        ("NumericalLR", CATEGORIES, "needs numbers"),
        ("GMLogLikelihood", {"n_components": (3, 1)}, "n_components"),
        ("GMLogLikelihood", {"covariance_type": "round"}, "covariance_type"),
    ],
)
def test_bad_options_are_named(name, options, message):
    with pytest.raises(InputError, match=message):
        getattr(single_table, name).compute(*sides(50), **options)


def test_detection_needs_rows_for_each_fold():
    with pytest.raises(IncomputableMetricError, match="3 synthetic rows"):
        single_table.LogisticDetection.compute(plain(50, 1), plain(50, 2).head(2))
