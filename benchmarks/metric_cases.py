"""Every statistical metric on pandas, at 1,000 and at a million rows."""

import importlib
from functools import cache, partial

import numpy as np

from benchmarks.case import Case, Sides
from benchmarks.data import as_pandas, describe_all, mixed

CATEGORY, OTHER = "category_0_25", "category_0_8"
SMALL = ["id", CATEGORY, OTHER, "price_0", "age_0", "gappy_0"]


@cache
def side(rows, seed):
    """A parent table, and children that have a sequence key, dates as text and a coded key."""
    table = mixed(rows, seed)
    parent_id = np.sort(np.random.default_rng(seed).integers(0, rows // 100, rows))
    child = table.select(*SMALL, parent_id=parent_id)
    texts = table.select(
        day=table["day_0"].dt.strftime("%Y-%m-%d"), code="K-" + table["id"].cast(str)
    )
    tables = {"parent": table.head(rows // 100).select(SMALL[:2]), "child": child}
    return {n: as_pandas(t) for n, t in tables.items()}, as_pandas(texts), describe_all(tables)


def column(name):
    return lambda tables, texts: tables["child"][name] if name in tables["child"] else texts[name]


def pair(*names):
    return lambda tables, _: tables["child"][list(names)]


def link(tables, _):
    return tables["parent"]["id"], tables["child"]["parent_id"]


def sequences(tables, _):
    return tables["child"]["parent_id"], tables["child"]["price_0"]


def table(tables, _):
    return tables["child"]


def database(tables, _):
    return tables


AVERAGES = (
    "BoundaryAdherence CategoryCoverage CSTest KSComplement MissingValueSimilarity RangeCoverage "
    "StatisticSimilarity TVComplement ContingencySimilarity CorrelationSimilarity"
)
INEQUALITY = {"low_column_name": "age_0", "high_column_name": "price_0", "table_name": "child"}
CALLS = [
    ("single_column.BoundaryAdherence", column("gappy_0"), {}),
    ("single_column.CategoryAdherence", column(CATEGORY), {}),
    ("single_column.CategoryCoverage", column(CATEGORY), {}),
    ("single_column.CSTest", column(CATEGORY), {}),
    ("single_column.DatetimeFormatAdherence", column("day"), {"datetime_format": "%Y-%m-%d"}),
    ("single_column.KeyUniqueness", column("code"), {}),
    ("single_column.KSComplement", column("gappy_0"), {}),
    ("single_column.MissingValueSimilarity", column("gappy_0"), {}),
    ("single_column.RangeCoverage", column("gappy_0"), {}),
    ("single_column.RegexFormatAdherence", column("code"), {"regex_format": r"K-\d+"}),
    ("single_column.SequenceLengthSimilarity", column("parent_id"), {}),
    ("single_column.StatisticSimilarity", column("gappy_0"), {"statistic": "mean"}),
    ("single_column.StatisticSimilarity", column("gappy_0"), {"statistic": "median"}),
    ("single_column.TVComplement", column(CATEGORY), {}),
    ("column_pairs.CardinalityBoundaryAdherence", link, {}),
    ("column_pairs.ContingencySimilarity", pair(CATEGORY, OTHER), {}),
    ("column_pairs.ContinuousKLDivergence", pair("price_0", "age_0"), {}),
    ("column_pairs.CorrelationSimilarity", pair("price_0", "age_0"), {"coefficient": "Pearson"}),
    ("column_pairs.CorrelationSimilarity", pair("price_0", "age_0"), {"coefficient": "Spearman"}),
    ("column_pairs.DiscreteKLDivergence", pair(CATEGORY, OTHER), {}),
    ("column_pairs.InterRowMSAS", sequences, {}),
    ("column_pairs.ReferentialIntegrity", link, {}),
    ("column_pairs.StatisticMSAS", sequences, {}),
    ("single_table.TableStructure", table, {}),
    ("multi_table.CardinalityShapeSimilarity", database, {}),
    ("multi_table.CardinalityStatisticSimilarity", database, {}),
    (
        "multi_table.ConstraintAdherence",
        database,
        {"constraint": {"class_name": "Inequality", "parameters": INEQUALITY}},
    ),
    *(
        (f"single_table.{name}", table, {})
        for name in (*AVERAGES.split(), "ContinuousKLDivergence", "DiscreteKLDivergence")
    ),
    *((f"multi_table.{name}", database, {}) for name in AVERAGES.split()),
]


def prepare(name, take, options, rows):
    module, _, metric = name.partition(".")
    (*real, metadata), (*synthetic, _) = side(rows, 1), side(rows, 2)
    if take is database or (take is table and metric != "TableStructure"):
        options = options | {
            "metadata": metadata if take is database else metadata["tables"]["child"]
        }

    def call(library):
        compute = getattr(importlib.import_module(f"{library}.{module}"), metric).compute
        sides = take(*real), take(*synthetic)
        if library == "sdmetrics" and metric == "ContinuousKLDivergence" and take is table:
            sides = [frame.copy() for frame in sides]  # It writes into its arguments.
        return partial(compute, *sides, **options)

    return Sides(call("synthcheck"), call("sdmetrics"))


def cases():
    def label(name, options, rows):
        variant = [options[key] for key in ("statistic", "coefficient") if key in options]
        return ", ".join([name, *variant, f"{rows:,}"])

    return [
        Case(label(name, options, rows), partial(prepare, name, take, options, rows), 3, True)
        for rows in (1000, 1_000_000)
        for name, take, options in CALLS
    ]
