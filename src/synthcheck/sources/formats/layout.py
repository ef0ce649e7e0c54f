"""Header detection: where the table begins among the first rows of a text file or a sheet."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from synthcheck.columns.parsing import USUAL_MARKERS
from synthcheck.errors import InputError
from synthcheck.sources.formats.file_io import empty_file
from synthcheck.sources.locations import Location
from synthcheck.wording import counted

HEAD_ROWS = 200
MOST_CAPTIONS = 100
NUMERIC = re.compile(r"[-+]?\.?\d[-+\d.,:/ TeEZ]*")
"""A number or a date, roughly."""
_YEAR = re.compile(r"(1[89]|2[01])\d\d")
_SPAN = re.compile(r"\d[-:/]\d|\d\+$")
"""What sets a date, a time or a band such as `18-24` apart from a plain number."""
RISING_LABELS = 6
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_COMMENT = re.compile(r"#|sep=.?$|```")

Rows = Sequence[Sequence[str]]
"""Rows of trimmed cells."""


@dataclass(frozen=True)
class Layout:
    """The positions of the header and of the first row of data, and the names of the columns."""

    header: int
    start: int
    names: list[str]
    notes: list[str]


def find_layout(rows: Rows, path: Location) -> Layout:
    """Find the header and the data. Skip titles above and a row of units below, with a note."""
    if not any(map(any, rows)):
        raise empty_file(path)
    header = find_header(rows)
    names, below = list(rows[header]), rows[header + 1 :]
    if _is_data(names, below):
        raise InputError(
            f"The first row of {path} looks like data. Add a row of column names, "
            "with a letter in each."
        )
    if _is_text_record(names, below):
        raise InputError(
            f"The first row of {path} looks like data: it has an e-mail address, or words that "
            "recur in their columns. Add a row of column names, or rename those columns."
        )
    while not names[-1] and not any(_column(below, len(names) - 1)):
        names.pop()  # A separator at the end of each line.
    notes = []
    if captions := sum(map(any, rows[:header])):
        notes.append(f"Skipped {counted(captions, 'row')} above the column names of {path}.")
    has_units = len(below) > 3 and _is_units(below[0], below[1:])
    if has_units:
        notes.append(f"Skipped the row below the column names of {path}, which holds units.")
    names = [unicodedata.normalize("NFC", name) for name in names]
    return Layout(header, header + 1 + has_units, names, notes)


def find_header(rows: Rows) -> int:
    """Give the first row that is not blank, unless it is plainly a caption above a later one."""
    first = next((index for index, row in enumerate(rows) if any(row)), 0)
    body = [row for row in rows if any(row) and not _is_comment(row)]
    if not body:
        return first
    width, fullest = len(body[len(body) // 2]), max(map(_filled, body))
    for index in range(first, min(len(rows), MOST_CAPTIONS)):
        row = rows[index]
        if not any(row) or (_is_comment(row) and (len(row) != width or _filled(row) < fullest)):
            continue
        # A header may leave its first names empty, as pandas does for an index.
        if 2 * _filled(row) > fullest or (len(row) >= width and row[-1] and not row[0]):
            captions = rows[first:index]
            return index if _follows_captions(row, captions, rows[index + 1 :]) else first
    return first


def _follows_captions(row: Sequence[str], captions: Rows, below: Rows) -> bool:
    if all(_is_comment(caption) for caption in captions if any(caption)):
        return True
    numeric = [bool(NUMERIC.fullmatch(cell)) for cell in row]
    if _recurs(row, below) or len(set(filter(None, row))) < _filled(row):
        return False
    if not any(captions[-1]):
        return len(captions[0]) == 1 or _filled(captions[0]) == 1 or not any(numeric)
    above_numbers = any(
        cell and not numeric[i] and _mostly_numeric(below, i) for i, cell in enumerate(row)
    )
    return above_numbers or (len(captions[-1]) >= 3 and not any(numeric))


def _is_data(row: Sequence[str], below: Rows) -> bool:
    """Detect a first row with figures above figures, unless they are labels such as years."""
    others = [line for line in below if list(line) != list(row)]
    figures, words = {}, [""] * len(row)
    for i, cell in enumerate(row):
        if NUMERIC.fullmatch(cell):
            if _mostly_numeric(others, i) or not any(_column(others, i)):
                figures[i] = cell
        elif cell and cell not in USUAL_MARKERS:
            if _mostly_numeric(others, i) and cell not in _column(others, i):
                return False  # A name above numbers.
            words[i] = cell
    return bool(figures) and (_recurs(words, others) or not _are_labels(figures, others))


def _are_labels(figures: dict[int, str], below: Rows) -> bool:
    """Tell whether figures form a series, or are each of another kind than those below them."""

    def kind(cell: str) -> str:
        return "year" if _YEAR.fullmatch(cell) else "span" if _SPAN.search(cell) else "number"

    def stands_out(position: int, cell: str) -> bool:
        kinds = [kind(other) for other in _column(below, position) if NUMERIC.fullmatch(other)]
        return kind(cell) != "number" and 4 * kinds.count(kind(cell)) < len(kinds)

    if all(stands_out(*figure) for figure in figures.items()):
        return True
    cells = list(figures.values())
    if cells in (["0"], ["0", "1"], ["1", "2"]):  # The names that pandas and R make up.
        return True
    steps = _steps(cells)
    if len(steps) > 1 and steps[0] and len(set(steps)) == 1:
        return True
    if steps == [1] and all(map(_YEAR.fullmatch, cells)):
        return True

    def rises(line: Sequence[str]) -> bool:
        steps = _steps([line[i] for i in figures if i < len(line)])
        return len(steps) >= RISING_LABELS - 1 and min(steps) > 0

    return rises([figures.get(i, "") for i in range(max(figures) + 1)]) and not any(
        map(rises, below[:20])
    )


def _steps(cells: Sequence[str]) -> list[float]:
    try:
        return [round(b - a, 9) for a, b in pairwise(map(float, cells))]
    except ValueError:
        return []


def _is_text_record(row: Sequence[str], below: Rows) -> bool:
    """Detect data by an e-mail address or recurring text. Text above numbers means a header."""
    words = [cell * (not NUMERIC.fullmatch(cell) and cell not in USUAL_MARKERS) for cell in row]
    if any(word and _mostly_numeric(below, i) for i, word in enumerate(words)):
        return False
    # Files that were joined end to end repeat their whole header.
    others = [line for line in below if len(row) == 1 or list(line) != list(row)]
    # One column may be named after a value of its own, such as `smoker`.
    recurring = sum(bool(word) and word in _column(others, i) for i, word in enumerate(words))
    return any(map(_EMAIL.fullmatch, words)) or recurring > 1


def _is_units(row: Sequence[str], below: Rows) -> bool:
    """Detect a row of units: text above numeric columns only, and nothing above the others."""
    words = {i: cell for i, cell in enumerate(row) if cell}
    if not words or _recurs(row, below) or set(words.values()) & set(USUAL_MARKERS):
        return False
    if any(NUMERIC.search(word[:2]) or not _mostly_numeric(below, i) for i, word in words.items()):
        return False
    full = [line for line in below if any(line)]
    return all(word[0] in "([" for word in words.values()) or any(
        not cell and all(_column(full, i)) for i, cell in enumerate(row)
    )


def _is_comment(row: Sequence[str]) -> bool:
    return bool(_COMMENT.match(row[0]))


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _column(rows: Rows, position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row)]


def _recurs(row: Sequence[str], below: Rows) -> bool:
    return any(cell and cell in _column(below, i) for i, cell in enumerate(row))


def _mostly_numeric(rows: Rows, position: int) -> bool:
    cells = [cell for cell in _column(rows[:20], position) if cell and cell not in USUAL_MARKERS]
    return 2 * sum(bool(NUMERIC.fullmatch(cell)) for cell in cells) > len(cells)
