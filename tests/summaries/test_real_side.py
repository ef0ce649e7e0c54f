"""The real side's summaries do not depend on the candidate, and every summary can be streamed."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from tables import DATABASE, ONE_TABLE, database, people

import synthcheck
from synthcheck.engine.planner import run
from synthcheck.sources.opening import open_table
from synthcheck.summaries.base import Additive, Summary
from synthcheck.summaries.counts.values import BoundedCounts
from synthcheck.summaries.keys.links import Joined
from synthcheck.summaries.pairs.contingency import ContingencyTable
from synthcheck.summaries.pairs.pair import Variable, contingency_tables, pair_of


@pytest.fixture
def real_fills(monkeypatch):
    """Compare some candidates, and count how often each real pair table is filled."""
    filled, conclude = [], ContingencyTable.conclude

    def record(request, state):
        filled.append(request)
        return conclude(request, state)

    monkeypatch.setattr(ContingencyTable, "conclude", record)

    def count(real, candidates, metadata):
        filled.clear()
        synthcheck.compare(real, {f"c{i}": each for i, each in enumerate(candidates)}, metadata)
        return Counter(
            tuple((isinstance(a.field.table, Joined), a.field.label, a.size) for a in axes)
            for axes in ((request.first, request.second) for request in filled)
            if "real" in axes[0].field.table.label
        )

    return count


def test_candidates_that_invent_or_lack_categories_share_the_real_tables(real_fills):
    real = people(600, 1)
    candidates = [people(500, 2), people(500, 3, cities=20), people(500, 4, cities=5)]
    alone = real_fills(real, candidates[:1], ONE_TABLE)
    assert len(alone) > 20
    assert real_fills(real, candidates, ONE_TABLE) == alone


def test_candidates_share_the_real_tables_across_a_relationship(real_fills):
    real, candidates = database(300, 1), [database(280, seed) for seed in (2, 3, 4)]
    candidates[1]["people"] = people(280, 3, cities=20)
    alone = real_fills(real, candidates[:1], DATABASE)
    assert any(first[0] for first, _ in alone)
    assert real_fills(real, candidates, DATABASE) == alone


@pytest.mark.parametrize(("rows", "levels"), [(0, 4), (300, 4), (300, 200), (9000, 90)])
def test_both_tables_are_over_the_sorted_values_of_both_sides(rows, levels):
    random = np.random.default_rng(0)
    sides = [2 * random.integers(1, levels, (rows, 2)), random.integers(0, levels, (200, 2))]
    real, synthetic = (open_table(pl.DataFrame(side, orient="row"), "") for side in sides)

    async def tables():
        variables = (Variable(real.field(i), synthetic.field(i), False) for i in (0, 1))
        return await contingency_tables(*(await pair_of(*variables)).materialised)

    values = [np.unique(column) for column in np.concatenate(sides).T]
    for side, table in zip(sides, run(tables()), strict=True):
        wanted = np.zeros([len(each) for each in values], int)
        np.add.at(wanted, tuple(map(np.searchsorted, values, side.T, strict=True)), 1)
        assert table.shape == wanted.shape
        assert table.dense().tolist() == wanted.ravel().tolist()


@pytest.mark.parametrize(
    ("base", "methods", "missing"),
    [(Summary, ["fill"], "merge"), (Additive, [], "fill or divide"), (BoundedCounts, [], "count")],
)
def test_a_summary_that_cannot_be_streamed_is_refused_when_defined(base, methods, missing):
    body = dict.fromkeys(methods, lambda *_: None)
    with pytest.raises(TypeError, match=f"Partial cannot be streamed: define {missing}"):
        type("Partial", (base,), body)
    assert type("Base", (base,), body, abstract=True).abstract
