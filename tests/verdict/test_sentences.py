"""Whatever is done to a table, a finding's words agree with its numbers and with the data."""

import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthcheck import evaluate

ROW, X, KIND = pl.int_range(pl.len()), pl.col("x"), pl.col("kind")
SHAPES = {
    "normal": lambda random, n: random.normal(50, 10, n),
    "skewed": lambda random, n: random.lognormal(3, 1, n),
    "counts": lambda random, n: 2 + random.poisson(3, n),
    "zeros": lambda random, n: random.gamma(2, 9, n) * (random.random(n) < 0.4),
}
DAMAGE = [
    X + X.std(),
    X - X.std() / 2,
    X * 3,
    (X - X.mean()) / 2 + X.mean(),
    (X / 10).floor() * 10,
    X.clip(upper_bound=X.quantile(0.9)),
    X.reverse(),
    X.sort(),
    X.max() + X.min() - X,
    X * 0 + 7,
    pl.when(ROW % 5 == 0).then(X.median()).otherwise(X).alias("x"),
    pl.when(ROW % 3 > 0).then(X),
    KIND.reverse(),
    KIND.replace("c", "a"),
    KIND.replace({"a": "b", "b": "a"}),
    pl.when(ROW % 2 == 0).then(pl.lit("c")).otherwise(KIND).alias("kind"),
]
METADATA = {"columns": {"x": {"sdtype": "numerical"}, "kind": {"sdtype": "categorical"}}}
SHARE = r"(none|all|[<>]?[\d.]+%)"
CONTRAST = re.compile(rf"{SHARE} of the synthetic \w+, against {SHARE} of the real ones")
MORE = "too many", "too common", "too full", "too often", "bunched", "vary too much", "is the same"
FEWER = "too few", "too rare", "too empty", "too seldom", "cut off", "smeared", "too little", "lost"


def table(shape, seed, rows):
    random = np.random.default_rng(seed)
    x = SHAPES[shape](random, rows)
    level = (x > np.median(x)) * 1 + (random.random(rows) < 0.3)
    return pl.DataFrame({"x": x * 1.0, "kind": np.array(list("abc"))[level]})


def number(text):
    return {"none": 0, "all": 1}.get(text) if text.isalpha() else float(text.strip("<>%")) / 100


def share_where(frame, words):
    """Work out, from the words alone, the share of values that a sentence speaks of."""
    values, test = frame["x"].drop_nulls(), pl.lit(True)
    if step := re.fullmatch(r"a whole number|a multiple of ([\d,.]+)", words):
        steps = values / float((step[1] or "1").replace(",", ""))
        return ((steps - steps.round()).abs() < 1e-9).mean()
    for relation, text in re.findall(r"(above |at most |)(-?[\d,.]+(?:e[-+]\d+)?)", words):
        at = float(text.replace(",", ""))
        near = (X - at).abs() <= 1e-11 * abs(at)
        test &= {"above ": (at < X) & ~near, "at most ": (at >= X) | near, "": near}[relation]
    return values.to_frame().select(test.mean()).item()


@settings(max_examples=150)
@given(
    st.sampled_from(list(SHAPES)),
    st.lists(st.sampled_from(DAMAGE), min_size=1, max_size=2),
    st.sampled_from([(300, 300), (3000, 400), (500, 4000), (6000, 6000)]),
    st.integers(0, 99),
)
def test_words_agree_with_numbers(shape, damage, sizes, seed):
    real, synthetic = table(shape, seed, sizes[0]), table(shape, seed + 100, sizes[1])
    for change in damage:
        synthetic = synthetic.with_columns(change)
    result = evaluate(real, synthetic, METADATA)
    for check in result.checks:
        assert bool(check.advice) == bool(check.cause) == check.is_finding
        assert not (check.is_finding and "within what chance" in check.message)
    for check in result.findings:
        if check.area == "utility" or not (found := CONTRAST.search(check.message)):
            continue
        ours, theirs = map(number, found.groups())
        assert ours != theirs
        lead = check.message.partition(":")[0].lower()
        if len(check.columns) == 1:
            assert any(words in lead for words in (MORE if ours > theirs else FEWER)), check
        if check.metric == "KSComplement" and (
            place := re.search("'x' is (.*?) in ", check.message)
        ):
            assert share_where(synthetic, place[1]) == pytest.approx(ours, abs=6e-4), check
            assert share_where(real, place[1]) == pytest.approx(theirs, abs=6e-4), check
        if check.metric == "TVComplement":
            for entry in check.details["categories"]:
                for side, frame in (("real", real), ("synthetic", synthetic)):
                    assert (frame["kind"] == entry["value"]).mean() == pytest.approx(entry[side])
        if len(check.columns) == 2:
            before, after = (check.details[f"{side}_strength"] for side in ("real", "synthetic"))
            assert after < before or not re.search("is (lost|weaker)", check.message)
            assert after > before or not re.search("is (invented|stronger)", check.message)


@settings(max_examples=25)
@given(st.floats(0.02, 0.3), st.floats(0, 0.3), st.integers(0, 99))
def test_the_rates_within_a_group_are_the_true_ones(size, kept, seed):
    random = np.random.default_rng(seed)
    real, synthetic = (
        pl.DataFrame(
            {"group": np.where(random.random(9000) < size, "few", "many"), "u": random.random(9000)}
        ).select(
            "group", ok=pl.col("u") < pl.when(pl.col("group") == "few").then(rate).otherwise(0.6)
        )
        for rate in (0.6, 0.6 * kept)
    )
    (check,) = (c for c in evaluate(real, synthetic, only="quality").findings if c.columns[1:])
    cells = re.search(
        r"Where '(\w+)' is '?(\w+)'?, '(\w+)' is '?(\w+)'? in", check.message
    ).groups()
    for frame, said in zip((synthetic, real), CONTRAST.search(check.message).groups(), strict=True):
        text = frame.select(pl.all().cast(str).str.to_lowercase())
        among = text.filter(pl.col(cells[0]) == cells[1].lower())[cells[2]]
        assert (among == cells[3].lower()).mean() == pytest.approx(number(said), abs=6e-4)
