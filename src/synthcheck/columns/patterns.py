"""Users' regular expressions, which are Python's, matched quickly and in bounded time."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns.column import Array
from synthcheck.errors import InputError
from synthcheck.wording import quote

SECONDS_OF_GRACE = 1.0
SECONDS_FOR_A_CHARACTER = 1e-5
"""The time limit for matching, which is hundreds of times what a reasonable pattern needs."""
LARGEST_PATTERN = 100_000
"""In characters, after expanding counted repeats such as `a{3}`, as the matcher does."""
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)
# Patterns built only from these tokens mean the same to Polars as to Python, on ASCII text.
_ESCAPE = r"\\[dws.\-+*?()\[\]{}|^$\\]"
_CLASS = rf"\[\^?(?:\w-\w|[\w .@/+#]|{_ESCAPE})+-?\]"
_REPEAT = r"(?:[*+?]|\{\d{1,2}(?:,\d{0,2})?\})?"
PORTABLE = re.compile(
    rf"\^?(?:(?:[\w @/:#=,.-]|{_ESCAPE}|{_CLASS}|\)){_REPEAT}|\((?:\?:)?|\|)*+\$?", re.ASCII
)

Captured = frozenset[tuple[str, str | None]]


@dataclass(frozen=True)
class Pattern:
    """A validated regular expression that cells must match in full."""

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError("regex_format must be text, such as '[A-Z]{2}[0-9]+'.")
        try:
            re.compile(self.text)
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(
                f"The regex_format {quote(self.text)} is not valid: {error}."
            ) from None
        if _expanded_length(self.text) > LARGEST_PATTERN:
            raise InputError(f"The regex_format {quote(self.text)} is too large. Repeat less.")

    @property
    def has_named_groups(self) -> bool:
        """Whether some part of the pattern has a name."""
        return bool(re.compile(self.text).groupindex)

    def captures(self, cells: pl.Series) -> Captured:
        """Collect the name and content of each named group, in the cells that match."""
        matches = filter(None, self._matches(cells.drop_nulls().unique()))
        return frozenset(pair for match in matches for pair in match.groupdict().items())

    def mismatches(self, cells: pl.Series, allowed: Captured) -> Array:
        """Mark the cells that do not match, or that capture something outside `allowed`."""
        for_python = cells.is_not_null()
        wrong = np.zeros(len(cells), bool)
        if len(cells) > 100 and self._is_portable():
            # The two differ beyond ASCII, and in whether some control characters are spaces.
            for_python = (cells.str.len_bytes() != cells.str.len_chars()).fill_null(False)
            if r"\s" in self.text:
                for_python |= cells.str.contains(r"[\x1c-\x1f]").fill_null(False)
            wrong = ~cells.str.contains(f"^(?:{self.text})$").fill_null(True).to_numpy()
        rows = for_python.arg_true()
        wrong[rows.to_numpy()] = [
            match is None or bool(allowed and not allowed.issuperset(match.groupdict().items()))
            for match in self._matches(cells.gather(rows))
        ]
        return wrong

    def _is_portable(self) -> bool:
        small = self.text.count("{") < 12 and "){" not in self.text  # Polars limits the size.
        return small and bool(PORTABLE.fullmatch(self.text))

    def _matches(self, cells: pl.Series) -> Iterator[Any]:
        if cells.is_empty():
            return
        import regex

        match = regex.compile(self.text).fullmatch
        deadline = time.thread_time() + SECONDS_OF_GRACE
        try:
            for row, cell in enumerate(cells.to_list()):
                allowed = SECONDS_FOR_A_CHARACTER * (len(cell) + 10)
                deadline += allowed
                if row % 4 == 0 and time.thread_time() > deadline:
                    raise TimeoutError
                yield match(cell, timeout=SECONDS_OF_GRACE + allowed)
        except TimeoutError:
            raise InputError(
                f"The regex_format {quote(self.text)} takes too long to match. "
                "Rewrite it without repeats nested inside repeats."
            ) from None


def _expanded_length(pattern: str) -> int:
    """Give about the length of a valid pattern in which `(ab){3}` has become `ababab`."""
    sizes, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            sizes.append(0)
            continue
        if token[0] == ")" and len(sizes) > 1:
            last = sizes.pop()
        elif token[1]:
            last *= max(int(token[1]) - 1, 0)
        else:
            last = 1
        sizes[-1] += last
    return sum(sizes)
