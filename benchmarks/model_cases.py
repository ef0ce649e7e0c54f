"""The metrics that fit a model, on adult. The slow ones get the same first rows on both sides."""

import importlib
import json
from dataclasses import replace
from functools import cache, partial

from benchmarks.case import SHARED, Case, Sides

ADULT = SHARED / "data" / "adult"
CATEGORIES = {
    "key_fields": ["education", "marital-status", "occupation", "sex"],
    "sensitive_fields": ["income"],
}
NUMBERS = {"key_fields": ["age", "education-num"], "sensitive_fields": ["hours-per-week"]}
AUGMENTATION = {
    "prediction_column_name": "income",
    "minority_class_label": True,
    "classifier": "XGBoost",
}
FAIRNESS = {
    "prediction_column_name": "income",
    "positive_class_label": True,
    "sensitive_column_name": "sex",
    "sensitive_column_value": "Female",
}


@cache
def _adult(rows):
    """Give the three tables and the metadata, without the categories that SDMetrics raises on."""
    import pandas as pd

    names = "real", "synthetic", "holdout"
    tables = [pd.read_csv(ADULT / f"{name}.csv.gz", nrows=rows) for name in names]
    for table in tables:
        table["income"] = table["income"].str.contains(">")
    text = tables[0].select_dtypes(object).columns
    for _ in range(3):  # Dropping a row can take the last of another category with it.
        shared = {n: set.intersection(*(set(table[n]) for table in tables)) for n in text}
        tables = [t[t[text].isin(shared).all(axis=1)].reset_index(drop=True) for t in tables]
    return *tables, json.loads((ADULT / "metadata.json").read_text())


def _call(package, path, rows, options):
    real, synthetic, holdout, metadata = _adult(rows)
    module, _, name = f"{package}.single_table.{path}".rpartition(".")
    if name == "CategoricalEnsemble":
        voters = importlib.import_module(f"{module}.privacy.categorical_sklearn")
        attackers = [voters.CategoricalNBAttacker, voters.CategoricalSVMAttacker]
        options = options | {"model_kwargs": {"attackers": attackers}}
    rest = (holdout,) * ("prediction_column_name" in options) + (metadata, "adult")
    metric = getattr(importlib.import_module(module), name)
    if (package, name) == ("sdmetrics", "BinaryLogisticRegression"):
        metric.MODEL_KWARGS.pop("n_jobs", None)  # An option that scikit-learn has dropped.
    return partial(metric.compute, real, synthetic, *rest, **options)


def _sides(path, rows, tolerance, options):
    calls = (_call(package, path, rows, options) for package in ("synthcheck", "sdmetrics"))
    return Sides(*calls, tolerance=tolerance, seconds=3)


def _cap(name, rows=1000):
    """SDMetrics goes through the rows of each table, so its time on a slice is scaled up."""
    sliced = _sides(name, rows, 1e-6, CATEGORIES)
    whole, part = (sum(map(len, _adult(size)[:2])) for size in (None, rows))
    ours = _call("synthcheck", name, None, CATEGORIES)
    return replace(sliced, ours=ours, agree=sliced.ours, scale=whole / part)


def _case(path, rows, tolerance, options=None, target=1):
    name = f"{path.rpartition('.')[2]}, adult" + (f", first {rows:,} rows" if rows else "")
    return Case(name, partial(_sides, path, rows, tolerance, options or {}), target)


def cases() -> list[Case]:
    """Give the cases, or none without the data."""
    if not ADULT.is_dir():
        return []
    income, role, age = ({"target": name} for name in ("income", "relationship", "age"))
    return [
        # SDMetrics' solver stops before it has converged, which raises its score.
        _case("LogisticDetection", None, 0.07, target=5),
        _case("SVCDetection", 1500, 0.15),
        *(
            Case(f"Categorical{kind}CAP, adult", partial(_cap, f"Categorical{kind}CAP"), 1000)
            for kind in ("", "Zero", "Generalized")
        ),
        _case("BinaryDecisionTreeClassifier", None, 0.02, income),
        _case("BinaryAdaBoostClassifier", None, 1e-4, income),
        _case("BinaryLogisticRegression", None, 0.02, income),
        _case("BinaryMLPClassifier", None, 0.15, income),
        _case("MulticlassDecisionTreeClassifier", None, 0.02, role),
        _case("MulticlassMLPClassifier", 8000, 0.1, role),
        _case("LinearRegression", None, 1e-4, age),
        _case("MLPRegressor", 8000, 0.4, age),
        *(_case(f"Categorical{n}", 500, 0.07, CATEGORIES) for n in ("KNN", "NB", "RF", "SVM")),
        _case("CategoricalEnsemble", 500, 0.05, CATEGORIES),
        *(_case(f"Numerical{n}", 1000, 0.02, NUMBERS) for n in ("LR", "MLP", "SVR")),
        # SDMetrics averages the wrong rows here, so the scores are only in the same range.
        _case("NumericalRadiusNearestNeighbor", 100, 0.5, NUMBERS),
        # The real capital gains are mostly exactly 0, and these are not, so both give about -6e10.
        _case("GMLogLikelihood", 8000, 1e9),
        _case("data_augmentation.BinaryClassifierPrecisionEfficacy", None, 0.02, AUGMENTATION),
        _case("data_augmentation.BinaryClassifierRecallEfficacy", None, 0.02, AUGMENTATION),
        _case("EqualizedOddsImprovement", None, 0.03, FAIRNESS),
    ]
