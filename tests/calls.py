"""A call of every exported metric, on tables in any container."""

import inspect
from importlib.util import find_spec

from tables import DATABASE, ONE_TABLE, in_pandas, people

from synthcheck import column_pairs, multi_table, single_column, single_table
from synthcheck.base import BaseMetric
from synthcheck.single_table.privacy.cap import CAPAttacker
from synthcheck.single_table.privacy.categorical_sklearn import CategoricalNBAttacker

MODULES = (single_column, column_pairs, single_table, multi_table)


def exported():
    """Give every metric by `module.Name`, without the base classes."""
    return {
        f"{module.__name__.rpartition('.')[2]}.{name}": metric
        for module in MODULES
        for name, metric in vars(module).items()
        if inspect.isclass(metric) and issubclass(metric, BaseMetric)
        if not name.endswith(("Metric", "Average"))
    }


class Data:
    """One side, in a container that `wrap` makes from a Polars frame."""

    def __init__(self, tables, wrap, column=None):
        self.tables, self.wrap, self.column_of = tables, wrap, column

    def frame(self, *names, table="people"):
        return self.wrap(self.tables[table].select(names) if names else self.tables[table])

    def column(self, name, table="people"):
        frame = self.frame(name, table=table)
        return frame if self.column_of is None else self.column_of(frame, name)

    def text_dates(self):
        frame = self.wrap(self.tables["people"]["joined"].dt.strftime("%Y-%d-%m").to_frame())
        return frame if self.column_of is None else self.column_of(frame, "joined")

    def link(self):
        return self.column("id"), self.column("person_id", "orders")

    def sequences(self):
        if self.column_of is None:
            return self.frame("person_id", "amount", table="orders")
        return self.column("person_id", "orders"), self.column("amount", "orders")

    def database(self):
        return {name: self.frame(table=name) for name in self.tables}


def column(name, table="people"):
    return lambda data: data.column(name, table)


def pair(*names):
    return lambda data: data.frame(*names)


INEQUALITY = {
    "class_name": "Inequality",
    "parameters": {"low_column_name": "income", "high_column_name": "age", "table_name": "people"},
}
NAMED_TABLE = {"metadata": ONE_TABLE, "table_name": None}
DISCLOSURE = {"known_column_names": ["plan", "code"], "sensitive_column_names": ["active"]}
AVERAGES = (
    "BoundaryAdherence CategoryCoverage CSTest KSComplement MissingValueSimilarity RangeCoverage "
    "StatisticSimilarity TVComplement ContingencySimilarity CorrelationSimilarity"
)

# Each metric: how to take its argument from a side, and the options to try.
CALLS = {
    "single_column.BoundaryAdherence": [
        (column("income"), {}),
        (column("joined"), {}),
        (column("age"), {"range_min": 25, "range_max": 50.5}),
        (column("income"), {"range_is_nullable": False}),
    ],
    "single_column.CategoryAdherence": [
        (column("plan"), {}),
        (column("age"), {}),
        (column("city"), {"range_is_nullable": False}),
        (column("city"), {"range_values": ["town 1", "town 5"]}),
    ],
    "single_column.CategoryCoverage": [(column("age"), {})],
    "single_column.CSTest": [(column("code"), {}), (column("active"), {})],
    "single_column.DatetimeFormatAdherence": [(Data.text_dates, {"datetime_format": "%Y-%m-%d"})],
    "single_column.KeyUniqueness": [(column("id"), {}), (pair("age", "city"), {})],
    "single_column.KSComplement": [(column(n), {}) for n in ("age", "income", "noise", "joined")],
    "single_column.MissingValueSimilarity": [(column("income"), {}), (column("city"), {})],
    "single_column.RangeCoverage": [(column("noise"), {}), (column("joined"), {})],
    "single_column.RegexFormatAdherence": [(column("city"), {"regex_format": r"town \d"})],
    "single_column.SequenceLengthSimilarity": [(column("person_id", "orders"), {})],
    "single_column.StatisticSimilarity": [
        (column(name), {"statistic": statistic})
        for name in ("income", "joined")
        for statistic in ("mean", "median", "std")
    ],
    "single_column.TVComplement": [(column("city"), {}), (column("active"), {})],
    "column_pairs.CardinalityBoundaryAdherence": [(Data.link, {})],
    "column_pairs.ContingencySimilarity": [
        (pair("plan", "city"), {"real_association_threshold": 0.1}),
        (pair("income", "plan"), {"continuous_column_names": ["income"], "num_discrete_bins": 7}),
    ],
    "column_pairs.ContinuousKLDivergence": [(pair("income", "noise"), {})],
    "column_pairs.CorrelationSimilarity": [
        (pair("income", "joined"), {}),
        (pair("age", "income"), {"coefficient": "Spearman"}),
    ],
    "column_pairs.DiscreteKLDivergence": [(pair("plan", "code"), {})],
    "column_pairs.InterRowMSAS": [
        (Data.sequences, {}),
        (Data.sequences, {"n_rows_diff": 2, "apply_log": True}),
    ],
    "column_pairs.ReferentialIntegrity": [(Data.link, {})],
    "column_pairs.StatisticMSAS": [
        (Data.sequences, {"statistic": s}) for s in ("mean", "median", "std", "min", "max")
    ],
    "single_table.TableStructure": [(Data.frame, {})],
    "single_table.NewRowSynthesis": [(pair("plan", "age", "code"), {})],
    "single_table.DCRBaselineProtection": [(Data.frame, NAMED_TABLE)],
    "single_table.DCROverfittingProtection": [
        (Data.frame, NAMED_TABLE | {"real_validation_data": in_pandas(people(200, 5))})
    ],
    "single_table.DisclosureProtection": [(pair("plan", "code", "active"), DISCLOSURE)],
    "single_table.DisclosureProtectionEstimate": [(pair("plan", "code", "active"), DISCLOSURE)],
    "multi_table.NewRowSynthesis": [(Data.database, {"metadata": DATABASE})],
    "multi_table.ConstraintAdherence": [
        (Data.database, {"metadata": DATABASE, "constraint": INEQUALITY})
    ],
    "multi_table.CardinalityShapeSimilarity": [(Data.database, {"metadata": DATABASE})],
    "multi_table.CardinalityStatisticSimilarity": [
        (Data.database, {"metadata": DATABASE, "statistic": s}) for s in ("mean", "median", "std")
    ],
    **{
        f"single_table.{name}": [(Data.frame, {"metadata": ONE_TABLE})]
        for name in (*AVERAGES.split(), "ContinuousKLDivergence", "DiscreteKLDivergence")
    },
    **{f"multi_table.{n}": [(Data.database, {"metadata": DATABASE})] for n in AVERAGES.split()},
}
ORDER_MATTERS = {"column_pairs.InterRowMSAS"}


def one_table(names, **options):
    call = Data.frame, {"metadata": ONE_TABLE} | options
    return {f"single_table.{name}": [call] for name in names.split()}


FAIRNESS = {
    "real_validation_data": in_pandas(people(400, 5)),
    "table_name": None,
    "prediction_column_name": "active",
    "positive_class_label": True,
    "sensitive_column_name": "plan",
    "sensitive_column_value": "free",
}
# The metrics that hold both tables in memory to fit a model.
MODEL_CALLS = {
    **one_table("LogisticDetection SVCDetection"),
    **one_table("GMLogLikelihood", n_components=(1, 3)),
    **one_table(
        "BinaryAdaBoostClassifier BinaryDecisionTreeClassifier BinaryLogisticRegression "
        "BinaryMLPClassifier",
        target="active",
    ),
    **one_table("MulticlassDecisionTreeClassifier MulticlassMLPClassifier", target="plan"),
    **one_table("LinearRegression MLPRegressor", target="age"),
    **one_table(
        "CategoricalCAP CategoricalZeroCAP CategoricalGeneralizedCAP CategoricalKNN CategoricalNB "
        "CategoricalRF CategoricalSVM",
        key_fields=["plan", "code"],
        sensitive_fields=["active"],
    ),
    **one_table(
        "CategoricalEnsemble",
        key_fields=["city"],
        sensitive_fields=["plan", "active"],
        model_kwargs={"attackers": [CategoricalNBAttacker, CAPAttacker]},
    ),
    **one_table(
        "NumericalLR NumericalMLP NumericalSVR NumericalRadiusNearestNeighbor",
        key_fields=["income", "noise"],
        sensitive_fields=["age"],
    ),
    **(one_table("EqualizedOddsImprovement", **FAIRNESS) if find_spec("xgboost") else {}),
    **{
        f"multi_table.{model}{kind}Detection": [(Data.database, {"metadata": DATABASE})]
        for model in ("Logistic", "SVC")
        for kind in ("", "ParentChild")
    },
}


def numbered(calls_of):
    return {
        f"{name}-{number}": (name, *call)
        for name, calls in calls_of.items()
        for number, call in enumerate(calls)
    }


EVERY_CALL, EVERY_MODEL_CALL = numbered(CALLS), numbered(MODEL_CALLS)
