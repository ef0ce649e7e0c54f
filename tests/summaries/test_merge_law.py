"""Every summary, filled in batches and merged in any order, is what it is when filled whole.

The classes are found by walking the package, and their requests by watching real work. A new
summary fails here until something in `work` asks for it.
"""

import dataclasses
import importlib
import pickle
import pkgutil
import warnings
from collections import Counter, defaultdict
from functools import reduce

import numpy as np
import polars as pl
import pytest
from calls import EVERY_CALL, INEQUALITY, Data, exported
from panels import PANEL, UNINDEXED, broken, panel
from shops import SHOP, shop
from tables import DATABASE, ONE_TABLE, database, people, wide, with_faults

import synthcheck
from synthcheck import column_pairs, evaluate, single_column, visualization
from synthcheck.columns.table import Batch, Field, MemoryTable
from synthcheck.engine import run
from synthcheck.multi_table.statistical.constraints import Inequality
from synthcheck.sources.opening import open_table
from synthcheck.summaries.base import Summary
from synthcheck.summaries.rows.sample import SeededSample

BATCHES = 4
MOST_ALIKE = 12
"""Of the requests of one class that are made of the same kinds of thing, so many are tried."""


def descendants(parent):
    return {kind for child in parent.__subclasses__() for kind in (child, *descendants(child))}


def summary_classes():
    for module in pkgutil.walk_packages(synthcheck.__path__, "synthcheck."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    return {kind for kind in descendants(Summary) if kind.__module__.startswith("synthcheck.")}


def is_concrete(kind):
    """A base class has subclasses, and lacks either fields or a way to be filled."""
    fills = kind.fill is not Summary.fill or kind.divide.__func__ is not Summary.divide.__func__
    return not kind.__subclasses__() or (fills and dataclasses.is_dataclass(kind))


CLASSES = sorted(filter(is_concrete, summary_classes()), key=lambda kind: kind.__name__)


# The work whose requests are recorded.


def evaluate_a_database(real, synthetic, folder):
    combinations = {"column_names": ["plan", "city"], "table_name": "people"}
    scales = {"mixed_scale_column_name": "income", "segment_column_names": ["plan"]}
    constraints = [
        INEQUALITY,
        {"class_name": "FixedCombinations", "parameters": combinations},
        {"class_name": "MixedScales", "parameters": scales | {"table_name": "people"}},
    ]
    options = {"holdout": database(150, 3), "invalid_rows": folder / "invalid.csv"}
    evaluate(real, synthetic, DATABASE, constraints=constraints, **options)


def evaluate_text_files(real, synthetic, folder):
    """The files have what must be guessed at, a rule to learn, and copied rows."""
    row = pl.int_range(pl.len())
    extras = {
        "email": pl.format("person{}@example.org", "id"),
        "invoice": pl.format("INV-{}", "id"),
        "zip": pl.format("00{}", "code"),
        "tier": pl.col("plan").str.to_uppercase(),
    }
    real, synthetic = (side["people"].with_columns(**extras) for side in (real, synthetic))
    synthetic = pl.concat([synthetic, real.head(60)]).with_columns(
        age=pl.when(row % 37 == 5).then(pl.lit("unknown")).otherwise("age")
    )
    real.write_csv(folder / "real.csv")
    synthetic.write_csv(folder / "synthetic.csv", null_value="NA")
    evaluate(folder / "real.csv", folder / "synthetic.csv")


def evaluate_sequences(*_):
    for metadata in (PANEL, UNINDEXED):
        evaluate(panel(200, 1), broken(panel(150, 2)), metadata, only="quality,rules")


def call_the_metrics(real, synthetic, folder):
    metrics = exported()
    for name, take, options in EVERY_CALL.values():
        sides = (take(Data(side, pl.DataFrame.clone)) for side in (real, synthetic))
        metrics[name].explain(*sides, **options)
    cities = (side["people"]["city"] for side in (real, synthetic))
    single_column.RegexFormatAdherence.compute(*cities, regex_format=r"town (?P<number>\d+)")
    Inequality("code", "income").is_valid(synthetic["people"])


def call_metrics_on_many_values(*_):
    """Some summaries are used, or leave values out, only beyond a size."""
    random = np.random.default_rng(0)
    sides = [pl.DataFrame(random.integers(0, 6000, (2, 6000)), orient="col") for _ in range(2)]
    column_pairs.ContingencySimilarity.compute(*sides, real_association_threshold=0.01)
    single_column.KSComplement.compute(*(side.to_series() for side in sides))
    single_column.CategoryAdherence.compute(np.arange(70_000), np.arange(0, 80_000, 100))
    single_column.TVComplement.compute(np.arange(280_000) % 270_000, np.arange(900) ** 2 % 300_001)
    evaluate(people(2500, 1), people(100, 2), ONE_TABLE, only="rules")


def break_rules_by_entity(real, synthetic, folder):
    row = pl.int_range(pl.len())
    table = pl.select(person=pl.int_range(2000) // 4).with_columns(
        low=row % 97, high=row % 97 + row % 5 - (row == 0), plan=row % 7, tier=row % 7 // 3
    )
    sdtypes = dict.fromkeys(table.columns, "numerical") | {"person": "id"}
    metadata = {"columns": {n: {"sdtype": t} for n, t in sdtypes.items()}, "sequence_key": "person"}
    evaluate(table, table.with_columns(pl.col("high", "tier").reverse()), metadata, only="rules")


def learn_rules_across_columns_and_tables(*_):
    evaluate(shop(0), shop(1), SHOP, only="rules")


def draw_the_plots(real, synthetic, folder):
    sides = real["people"], synthetic["people"]
    for name in ("income", "city"):
        visualization.get_column_plot(*sides, name)
    for names in (["age", "income"], ["plan", "income"], ["plan", "city"]):
        visualization.get_column_pair_plot(*sides, names)
    visualization.get_cardinality_plot(real, synthetic, "orders", "people", "person_id", "id")
    for metadata in (ONE_TABLE, ONE_TABLE | {"sequence_key": "code", "sequence_index": "joined"}):
        visualization.get_column_line_plot(*sides, "income", metadata)


def evaluate_by_entity(real, synthetic, folder):
    """New categories are judged by the entities that hold them."""
    metadata = ONE_TABLE | {"sequence_key": "code"}
    evaluate(real["people"], synthetic["people"], metadata, only="validity")


def evaluate_a_wide_table(*_):
    evaluate(wide(60, 40, 1), wide(50, 40, 2), only="quality")


def draw_a_sample(real, synthetic, folder):
    run(SeededSample(open_table(real["people"], "people").fields(), 50))


def work(folder):
    real, synthetic = database(300, 1), database(260, 2, drift=0.5)
    synthetic["people"] = with_faults(synthetic["people"])
    for job in (
        evaluate_a_database,
        evaluate_text_files,
        evaluate_sequences,
        call_the_metrics,
        call_metrics_on_many_values,
        break_rules_by_entity,
        learn_rules_across_columns_and_tables,
        draw_the_plots,
        draw_a_sample,
        evaluate_a_wide_table,
        evaluate_by_entity,
    ):
        job(real, synthetic, folder)


def contents(holder):
    """Give all that a request holds, down to its fields."""
    yield holder
    if dataclasses.is_dataclass(holder) and not isinstance(holder, Field):
        holder = tuple(getattr(holder, each.name) for each in dataclasses.fields(holder))
    for item in holder if isinstance(holder, tuple) else ():
        yield from contents(item)


def fields_of(request):
    return [item for item in contents(request) if isinstance(item, Field)]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """For each class: its requests, each with the stored rows that it was filled from."""
    seen = defaultdict(lambda: defaultdict(dict))

    def recording(divide):
        def record(kind, requests, batch):
            for request in requests:
                tables = {field.table for field in fields_of(request)}
                rows = {s: batch.part(s) for table in tables for s in table.sources()}
                makeup = frozenset(map(type, (*contents(request), *tables)))
                seen[kind][makeup][request] = rows
            return divide(kind, requests, batch)

        return classmethod(record)

    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        for kind in (Summary, *descendants(Summary)):
            if "divide" in vars(kind):
                patch.setattr(kind, "divide", recording(vars(kind)["divide"].__func__))
        work(tmp_path_factory.mktemp("work"))
    return {
        kind: [case for alike in groups.values() for case in spread(list(alike.items()))]
        for kind, groups in seen.items()
    }


def spread(cases):
    return [
        cases[i] for i in np.linspace(0, len(cases) - 1, min(len(cases), MOST_ALIKE), dtype=int)
    ]


# Cutting rows into batches, and merging.


def some_rows(whole, table, rows):
    def cells(position):
        return whole.column(table.field(position)).take(rows)

    return MemoryTable(table.names, cells, len(rows), table.label, table.untyped, lambda: rows)


def cut(request, whole, scattered):
    """Give an empty batch, and then batches that keep what `keys` and `splits` promise.

    Rows that are free to go anywhere are scattered, or else cut into runs of which one is one row.
    """

    def freely(field):
        height = len(whole.column(field))
        if scattered:
            return np.random.default_rng(0).integers(0, BATCHES, height)
        return np.searchsorted([1, height // 3, height // 2], np.arange(height), "right")

    def by_key(key):
        cells = {str(place): whole.column(field).flat() for place, field in enumerate(key)}
        return pl.DataFrame(cells).hash_rows(seed=int(scattered)).to_numpy() % BATCHES

    if request.keys and not (request.splits and scattered):
        places = {key[0].table: by_key(key) for key in request.keys}
    else:  # Tables that are left out here are repeated whole in each batch.
        field = request.keys[-1][0] if request.keys else fields_of(request)[0]
        places = {field.table: freely(field)}
    return [
        {table: some_rows(whole, table, np.flatnonzero(p == number)) for table, p in places.items()}
        for number in range(-1, BATCHES)
    ]


def fill(request, batch):
    """Fill a request as the engine does, since some classes have only `divide`."""
    ((_, state),) = (pair for piece in request.divide([request], batch) for pair in piece())
    return state


def merged(request, states):
    """Merge in several ways. The states are pickled, as on a cluster, so each use gets its own."""
    empty, a, b, c, d = map(pickle.dumps, states)

    def nested(tree):
        return pickle.loads(tree) if isinstance(tree, bytes) else reduce(merge, map(nested, tree))

    def until_final(first, second):
        return first if request.is_final(first) else merge(first, second)

    merge = request.merge
    return {
        "in order": nested([a, b, c, d]),
        "backwards": nested([d, c, b, a]),
        "from the right": nested([a, [b, [c, d]]]),
        "as a tree": nested([[c, a], [d, b]]),
        "with empty batches": nested([[empty, empty], b, [d, empty], [empty, a], c, empty]),
        "until final": reduce(until_final, map(pickle.loads, [empty, a, b, c, d])),
    }


# What it means for two answers to be the same.


def plain(state):
    """Give an answer as plain values, without what it leaves open, such as the order of a set."""

    def has(*names):
        return all(hasattr(state, name) for name in names)

    if isinstance(state, Field):
        return state.label
    if isinstance(state, pl.DataFrame):
        return Counter(state.rows())
    if isinstance(state, pl.Series):
        return Counter(state)
    if isinstance(state, np.ndarray):
        return state.tolist()
    if isinstance(state, list | tuple):
        return [each.to_list() if isinstance(each, pl.Series) else plain(each) for each in state]
    if not dataclasses.is_dataclass(state):
        return state
    if has("values", "counts"):
        return Counter(zip(state.values, state.counts.tolist(), strict=True))
    if has("real", "synthetic", "weight"):  # Any one value may stand for those with its counts.
        pools = zip(state.real, state.synthetic, state.values.is_null(), state.weight, strict=True)
        return Counter(pools)
    if has("occupied"):  # A contingency table may be dense or sparse.
        return plain([state.shape, state.occupied(), state.association])
    if has("origins", "totals"):  # Any origins will do.
        return plain([state.totals[0], state.correlations()])
    if has("start", "bits"):
        return plain(8 * state.start + np.flatnonzero(np.unpackbits(state.bits, bitorder="little")))
    if has("kind", "codes"):
        return [state.kind, state.values.dtype, len(state)]
    return [plain(getattr(state, f.name)) for f in dataclasses.fields(state) if f.name != "test"]


def close(found, wanted):
    if isinstance(found, list) and isinstance(wanted, list):
        return found == wanted or (
            len(found) == len(wanted) and all(map(close, found, wanted, strict=True))
        )
    if isinstance(wanted, float):
        return found == pytest.approx(wanted, rel=1e-9, abs=1e-9, nan_ok=True)
    return found == wanted


def same_answer(request, found, wanted, whole):
    assert close(plain(found), plain(wanted))


def same_positions(request, found, wanted, whole):
    assert sorted(found) == sorted(wanted)


def same_rows_in_the_files(request, found, wanted, whole):
    def rows(files):
        frames = [pl.read_parquet(path) for _, path in files]
        assert [first for first, _ in files] == [frame["row"][0] for frame in frames]
        return Counter(row for frame in frames for row in frame.rows())

    assert rows(found) == rows(wanted)


def some_values_of_the_column(request, found, wanted, whole):
    assert set(found) <= set(whole.column(request.field).flat())
    assert found.is_unique().all()
    assert bool(len(found)) == bool(len(wanted))


def enough_texts_of_the_column(request, found, wanted, whole):
    assert set(found) <= {str(cell).strip() for cell in whole.column(request.field).flat()}
    assert len(found) >= len(wanted)


def as_many_rows_of_the_table(request, found, wanted, whole):
    def rows(lines):
        return Counter(map(repr, np.asarray(lines, float).T.tolist()))

    assert found.shape == wanted.shape
    assert rows(found) <= rows([view.of(whole.column(view.field)) for view in request.views])


def all_values_or_some_with_the_extremes(request, found, wanted, whole):
    (points, stride), values = found, whole.column(request.field).flat().drop_nulls()
    values = np.sort(values.to_physical().to_numpy())
    if request.lows is not None:
        values = values[
            request.lows.searchsorted(values) > request.highs.searchsorted(values, "right")
        ]
    if stride == 1:
        assert np.array_equal(np.sort(points), values)
    else:
        assert np.isin(points, values).all()
        assert (points.min(), points.max()) == (values[0], values[-1])
        assert len(points) >= len(values) // stride - BATCHES


# These depend on the batches, or on their order, by design.
WEAKER_LAWS = {
    "LeadingValues": some_values_of_the_column,
    "Points": all_values_or_some_with_the_extremes,
    "RowSample": as_many_rows_of_the_table,
    "TextSample": enough_texts_of_the_column,
    "ViolatingRows": same_positions,
    "WriteRows": same_rows_in_the_files,
}


def test_the_classes_are_those_that_are_asked_for(recorded):
    assert set(recorded) <= set(CLASSES)
    assert set(WEAKER_LAWS) <= {kind.__name__ for kind in CLASSES}


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_merged_batches_give_what_the_whole_gives(kind, recorded, tmp_path):
    if kind not in recorded:
        pytest.fail(f"Nothing asked for {kind.__name__}. Add a use of it to `work`.")
    law = WEAKER_LAWS.get(kind.__name__, same_answer)
    for request, rows in recorded[kind]:
        if hasattr(request, "folder"):  # Its own went with its run.
            request = dataclasses.replace(request, folder=tmp_path)
        whole = Batch(rows)
        wanted = request.conclude(fill(request, whole))
        for scattered in (False, True):
            states = [fill(request, Batch(rows | some)) for some in cut(request, whole, scattered)]
            for way, state in merged(request, states).items():
                try:
                    law(request, request.conclude(state), wanted, whole)
                except AssertionError as error:
                    labels = [field.label for field in fields_of(request)]
                    error.add_note(f"Merged {way}, with {scattered=}, for {labels}.")
                    raise
