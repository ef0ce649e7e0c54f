"""Short names for candidates."""

import re
from collections.abc import Sequence
from itertools import takewhile


def short_names(names: Sequence[str | None]) -> list[str]:
    """Leave out the words that all names start or end with, such as a folder, a date or `.csv`.

    >>> short_names(["out/ctgan_2024-01-31.csv", "out/tvae_2024-01-31.csv"])
    ['ctgan', 'tvae']
    """
    whole = [name or "synthetic" for name in names]
    if len(whole) < 2 or not all(re.search(r"[./\\]", name) for name in whole):
        return whole
    pieces = [re.split(r"([\W_]+)", name) for name in whole]
    start, end = _shared(pieces), _shared([parts[::-1] for parts in pieces])
    short = ["".join(parts[start : len(parts) - end]).strip("_-./\\ ") for parts in pieces]
    if not all(short):  # One name is the start of the others, as `synthetic` is of `synthetic_2`.
        lead = "".join(pieces[0][max(start - 1, 0) : start])
        short = [name or lead for name in short]
    return short if all(short) and len(set(short)) == len(short) else whole


def _shared(pieces: list[list[str]]) -> int:
    """Count the leading pieces that all names have in common."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*pieces, strict=False))))
