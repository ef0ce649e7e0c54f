"""Columns that the public tables hardly have: ids, dates, free text and amounts in steps.

Each function makes one column for a whole table, before it is halved, so the halves stay two
samples of the same thing. All but the ids follow one of the table's real measures.
"""

import numpy as np
import pandas as pd

from benchmarks.discernment.defects.planting import pick
from benchmarks.discernment.halves import Halves

SYLLABLES = ["ash", "bel", "cor", "dun", "el", "fen", "gor", "hal", "ing", "kir"]
ENDINGS = ["ton", "by", "ford", "wick"]
WORDS = (
    "customer called about the late payment and asked for a new form because her last letter was "
    "lost we will review his account next week after we confirm address income details by phone"
)


def extended(halves, derive, rng):
    """Add a derived column, which takes the name of the function that makes it."""
    return Halves.of(halves.both.assign(**{derive.__name__: derive(halves, rng)}))


def _position(halves, rng):
    """Give each row a number from 0 to 1 that loosely follows a real measure."""
    ranks = halves.both[pick(rng, halves.measures)].rank(pct=True).fillna(0.5)
    return 0.6 * ranks + 0.4 * rng.random(len(ranks))


def record_id(halves, rng):
    """A unique number of eight digits, as 31000003."""
    return 31_000_000 + rng.permutation(len(halves.both))


def order_id(halves, rng):
    """A unique code, as ORD-004217."""
    return [f"ORD-{number:06}" for number in rng.permutation(len(halves.both))]


def clinic_id(halves, rng):
    """A code that many rows share: one of 26."""
    return (_position(halves, rng) * 26).map(lambda number: f"C{int(number):03}")


def town(halves, rng):
    """One of 400 words."""
    towns = [(a + b + c).title() for a in SYLLABLES for b in SYLLABLES for c in ENDINGS]
    return (_position(halves, rng) * len(towns)).map(lambda number: towns[int(number)])


def note(halves, rng):
    """Free text of 6 to 25 words."""
    words = np.array(WORDS.split())
    lengths = (6 + _position(halves, rng) * 20).astype(int)
    return [" ".join(words[rng.integers(len(words), size=n)]).capitalize() for n in lengths]


def credit_limit(halves, rng):
    """A multiple of 50."""
    return (10 + _position(halves, rng) * 200).astype(int) * 50


def signup_date(halves, rng):
    """A date at midnight, within four years."""
    days = (_position(halves, rng) * 1461).astype(int)
    return pd.Timestamp("2019-01-01") + pd.to_timedelta(days, unit="D")


def closing_date(halves, rng):
    """A date that is missing in 1% of the rows."""
    return signup_date(halves, rng).mask(rng.random(len(halves.both)) < 0.01)


def visit_date(halves, rng):
    """A date written as a number, as 20210314."""
    dates = signup_date(halves, rng).dt
    return (dates.year * 10_000 + dates.month * 100 + dates.day).astype("int64")


def call_time(halves, rng):
    """An instant in office hours."""
    seconds = rng.integers(9 * 3600, 17 * 3600, len(halves.both))
    return signup_date(halves, rng) + pd.to_timedelta(seconds, unit="s")
