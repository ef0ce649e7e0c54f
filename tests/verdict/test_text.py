"""The repeats, lengths and forms of ids, free text and personal identifiers."""

import json
import re
import string
import uuid

import numpy as np
import polars as pl
import pytest

from synthcheck import evaluate

METRICS = ("ValueRepeats", "TextLength", "TextForm")


def ours(result):
    return {c.metric: c for c in result.checks if c.metric in METRICS}


def checks(real, synthetic, sdtype, **table):
    sides = (pl.DataFrame({"a": side}) for side in (real, synthetic))
    return ours(evaluate(*sides, {"columns": {"a": {"sdtype": sdtype}}} | table, only="quality"))


def findings(*arguments, **table):
    return {name: c for name, c in checks(*arguments, **table).items() if c.is_finding}


def words(rows, seed, lengths=(4, 9), letters=string.ascii_lowercase):
    random = np.random.default_rng(seed)
    return ["".join(random.choice([*letters], size)) for size in random.integers(*lengths, rows)]


def names(rows, seed):
    return [f"{a} {b}".title() for a, b in zip(words(rows, seed), words(rows, 99), strict=True)]


def emails(rows, seed):
    return [f"{name.lower().replace(' ', '.')}@mail.co.uk" for name in names(rows, seed)]


def sentences(rows, seed):
    random, pool = np.random.default_rng(seed), words(500, 0)
    sizes = random.integers(4, 14, rows)
    return [" ".join(random.choice(pool, size)).capitalize() + "." for size in sizes]


def codes(rows, seed):
    return [f"{w}-{i + 1000}" for i, w in enumerate(words(rows, seed, (2, 3), "ABCDEFGH"))]


def uuids(rows, seed):
    random = np.random.default_rng(seed)
    return [str(uuid.UUID(bytes=random.bytes(16))) for _ in range(rows)]


def passwords(rows, seed):
    return words(rows, seed, (8, 12), string.ascii_letters + string.punctuation * 3)


def towns(rows, seed):
    pool = words(400, 0)
    return [pool[i % 400] for i in np.random.default_rng(seed).zipf(1.3, rows)]


KINDS = [
    (names, "name"),
    (names, "text"),
    (emails, "email"),
    (sentences, "text"),
    (codes, "id"),
    (uuids, "id"),
    (passwords, "password"),
    (towns, "city"),
]


@pytest.mark.parametrize(("make", "sdtype"), KINDS)
@pytest.mark.parametrize(("n", "m"), [(1000, 1000), (200, 5000), (5000, 200)])
def test_fresh_values_pass(make, sdtype, n, m):
    found = checks(make(n, 1), make(m, 2), sdtype)
    assert {name: c.status for name, c in found.items()} == dict.fromkeys(METRICS, "pass")


def test_a_good_faker_passes():
    titled = [f"Dr. {name}" if i % 8 == 0 else name for i, name in enumerate(names(2000, 2))]
    assert not findings(names(2000, 1), titled, "name")
    assert not findings(names(2000, 1), titled, "text")
    assert not findings(names(2000, 1), [f"Émile Zoë{name}" for name in words(2000, 2)], "name")
    faked = [f"{word}{i % 100}@example.org" for i, word in enumerate(words(2000, 2))]
    assert not findings(emails(2000, 1), faked, "email")


def test_keys_may_be_numbered_anew_in_the_same_style():
    real = [f"C-{i + 10**9}" for i in range(1000)]
    found = checks(real, [f"C-{i}" for i in range(1000)], "id", primary_key="a")
    assert {name: c.status for name, c in found.items()} == {"TextForm": "pass"}
    assert not findings(np.arange(1000) + 10**9, np.arange(1000), "id")


def test_keys_in_another_style_warn():
    synthetic = [f"sdv-id-{word}" for word in words(1000, 2)]
    (check,) = findings(codes(1000, 1), synthetic, "id", primary_key="a").values()
    assert "'a-a-a' is 100% of the synthetic values and 0% of the real ones" in check.message
    assert check.details["lost"] == {"form": "A-9", "real": 1, "synthetic": 0}


def test_emails_without_an_at_warn():
    synthetic = [e.replace("@", "") if i % 5 == 0 else e for i, e in enumerate(emails(1000, 2))]
    (check,) = findings(emails(1000, 1), synthetic, "email").values()
    assert check.message.startswith("80.0% of the values look like an email address, against 100%")


def test_sentences_that_become_one_word_warn():
    found = findings(sentences(500, 1), [word.title() for word in words(500, 2)], "text")
    assert found.keys() == {"TextLength", "TextForm"}
    assert "much shorter" in found["TextLength"].message
    assert "0% of the values have more than one word" in found["TextForm"].message


@pytest.mark.parametrize(
    ("distinct", "status", "said"),
    [(3, "fail", "handful"), (40, "warn", "far more"), (400, "pass", ""), (4000, "warn", "less")],
)
def test_the_number_of_different_values(distinct, status, said):
    real, synthetic = ([f"c{i % size + 1000}" for i in range(4000)] for size in (400, distinct))
    check = checks(real, synthetic, "id")["ValueRepeats"]
    assert (check.status, check.sweeping) == (status, status == "fail")
    assert said in check.message
    assert f"{distinct:,} different values in 4,000 rows, against 400" in check.message


@pytest.mark.parametrize(("n", "m"), [(10_000, 500), (500, 10_000)])
def test_ids_of_groups_may_grow_with_the_table(n, m):
    assert not findings(np.arange(n) // 20, np.arange(m) // 20, "id")


def test_one_frequent_value_warns_without_being_named():
    real = names(2000, 1)
    (check,) = findings(real, names(1800, 2) + real[:1] * 200, "name").values()
    assert "One value makes up 10.0%" in check.message
    assert real[0] not in json.dumps(check.to_dict())


def test_a_rare_form_is_not_named():
    check = checks([*codes(999, 1), "#!?"], ["#!?"] * 500 + codes(500, 2), "id")["TextForm"]
    assert check.status == "warn"
    assert "#!?" not in json.dumps(check.to_dict())


def test_odd_texts_are_counted():
    odd = ["", "", "a\0b", "名前", "x" * 20_000, None, "\n", "Ünï"] * 20
    assert all(c.score == 1 for c in checks(odd, odd[::-1], "id").values())


@pytest.mark.parametrize("seed", range(16))
def test_the_words_agree_with_the_numbers(seed):
    random = np.random.default_rng(seed)
    (first, sdtype), (second, _) = (KINDS[i] for i in random.integers(0, len(KINDS), 2))
    real, synthetic = first(random.integers(50, 900), 1), second(random.integers(50, 900), 2)
    found = checks(real, synthetic, sdtype)
    length, repeats, form = (found[name] for name in ("TextLength", "ValueRepeats", "TextForm"))
    after, before = map(float, re.findall(r"\d+\.\d", length.message))
    means = [np.mean([len(text) for text in side]) for side in (real, synthetic)]
    assert [before, after] == pytest.approx(means, abs=0.051)
    assert "longer" not in length.message or after >= 1.5 * before
    assert "shorter" not in length.message or before >= 1.5 * after
    rates = [len(set(side)) / len(side) for side in (real, synthetic)]
    assert repeats.details["distinct"] == len(set(synthetic))
    assert "far more" not in repeats.message or rates[1] < rates[0]
    assert "far less" not in repeats.message or rates[1] > rates[0]
    assert form.details["distance"] == pytest.approx(1 - form.score)
    assert all(bool(check.advice) == check.is_finding for check in found.values())


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_streaming_order_and_container_change_nothing(suffix, tmp_path):
    def table(makers, seed):
        cells = {str(i): [*make(700, seed), None] for i, make in enumerate(makers)}
        return pl.DataFrame(cells)

    makers = [make for make, _ in KINDS]
    real, synthetic = table(makers, 1), table(makers[::-1], 2)
    metadata = {"columns": {str(i): {"sdtype": sdtype} for i, (_, sdtype) in enumerate(KINDS)}}
    paths = [tmp_path / f"{name}.{suffix}" for name in ("real", "synthetic")]
    for side, path in zip((real, synthetic), paths, strict=True):
        getattr(side.reverse().select(side.columns[::-1]), f"write_{suffix}")(path)

    def judged(*sides, **options):
        found = evaluate(*sides, metadata, only="quality", **options).checks
        return [(c.status, c.message, c.details) for c in found if c.metric in METRICS]

    wanted = judged(real, synthetic)
    assert judged(*paths, memory="100KB") == wanted
    assert judged(real.to_pandas().astype("category"), synthetic.to_pandas()) == wanted
