"""On ordinary data, each metric agrees with SDMetrics."""

import numpy as np
import pandas as pd
import pytest
from calls import EVERY_CALL, Data, exported
from hypothesis import given
from hypothesis import strategies as st
from support import oracle
from tables import database, in_pandas

import synthcheck
from synthcheck.single_column import CategoryAdherence, KeyUniqueness, KSComplement, TVComplement

pytestmark = pytest.mark.filterwarnings("ignore")

METRICS = exported()


def theirs(name):
    module, _, metric = name.partition(".")
    return getattr(oracle(module), metric)


def flat(breakdown, path=()):
    if not isinstance(breakdown, dict):
        return {path: breakdown}
    return {k: v for key, part in breakdown.items() for k, v in flat(part, (*path, key)).items()}


# These are random in SDMetrics, or differ from it on dates. tests/privacy compares what it can.
NOT_COMPARABLE = ("DCRBaseline", "Estimate", "multi_table.NewRow")
SLOW_IN_SDMETRICS = ("MSAS", "NewRow", "DCR", "Disclosure")
CASES = {
    f"{label}-{rows}": (*call, rows)
    for label, call in EVERY_CALL.items()
    for rows in ([60] if any(word in label for word in SLOW_IN_SDMETRICS) else [150, 6000])
    if not any(word in label for word in NOT_COMPARABLE)
}


@pytest.mark.parametrize(("name", "take", "options", "rows"), CASES.values(), ids=CASES)
def test_scores_and_breakdowns_agree(name, take, options, rows):
    tables = database(rows, 1), database(rows + 30, 2, drift=0.5)

    def sides():
        return [take(Data(side, in_pandas, lambda frame, name: frame[name])) for side in tables]

    peer, metric = theirs(name), METRICS[name]
    wanted = peer.compute(*sides(), **options)
    assert metric.compute(*sides(), **options) == pytest.approx(wanted, abs=1e-6)
    if "MSAS" not in name and "Constraint" not in name:
        wanted = flat(peer.compute_breakdown(*sides(), **options))
        found = flat(metric.compute_breakdown(*sides(), **options))
        assert found == pytest.approx(wanted, rel=1e-6, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("name", METRICS)
def test_class_attributes_agree(name):
    peer, metric = theirs(name), METRICS[name]
    if peer.goal is not None:
        assert (metric.min_value, metric.max_value) == (peer.min_value, peer.max_value)
        assert metric.goal.value == peer.goal.value
    assert metric.name == (peer.name or metric.name)


def test_compute_metrics_has_the_same_shape():
    real, synthetic = (in_pandas(database(100, seed)["people"]) for seed in (1, 2))
    frames = [
        library.compute_metrics({"ks": library.single_table.KSComplement}, real, synthetic)
        for library in (synthcheck, oracle("single_table") and pytest.importorskip("sdmetrics"))
    ]
    pd.testing.assert_frame_equal(*frames, check_dtype=False)


categories = st.lists(st.sampled_from(["a", "b", "B", " b", "", "é", None]), min_size=1)
numbers = st.lists(st.integers(-30, 30).map(lambda n: n / 4), min_size=1)


@given(categories, categories)
def test_any_categories_agree(real, synthetic):
    peer = oracle("single_column")
    sides = pd.Series(real, dtype=object), pd.Series(synthetic, dtype=object)
    for metric in (CategoryAdherence, KeyUniqueness):
        assert metric.compute(*sides) == pytest.approx(getattr(peer, metric.name).compute(*sides))
    if all(side.notna().any() for side in sides):
        wanted = peer.TVComplement.compute(*sides)
        assert TVComplement.compute(*sides) == pytest.approx(wanted, abs=1e-4)


@given(numbers, numbers, st.sampled_from([1, 700]))
def test_any_numbers_agree(real, synthetic, repeats):
    sides = [np.repeat(side, repeats) for side in (real, synthetic)]
    if repeats > 1:  # Enough distinct values that the grid must be refined.
        sides = [
            side + np.random.default_rng(len(side)).random(len(side)).round(3) for side in sides
        ]
    wanted = oracle("single_column").KSComplement.compute(*map(pd.Series, sides))
    assert KSComplement.compute(*sides) == pytest.approx(wanted, abs=1e-12)
