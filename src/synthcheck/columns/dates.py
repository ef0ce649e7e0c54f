"""Parsing dates from text. Formats are `strptime`'s, with pandas' zones and fractions."""

import calendar
import datetime as dt
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from zoneinfo import ZoneInfoNotFoundError

import polars as pl

from synthcheck.columns.coding import FEW, encode
from synthcheck.columns.parsing import TextFormat
from synthcheck.errors import InputError
from synthcheck.wording import quote

INSTANT = pl.Datetime("us")
TOKEN = re.compile(r"\.%f|%.?|\s+|.", re.DOTALL)
TOUCHING = re.compile("(%[YymdHIMS]){2}")
UNREADABLE = ValueError, OverflowError, NotImplementedError, ZoneInfoNotFoundError, re.PatternError
"""What pandas raises for a format, a zone or a year that it cannot read, even when it coerces."""
KNOWN_DIRECTIVES = frozenset("aAbBcdfGHIjmMpSuUVwWxXyYzZ%")
# What each directive matches in Python. Polars is laxer, so it sees only text of this shape.
SHAPES = {
    "%Y": "[0-9]{4}",
    "%y": "[0-9]{2}",
    "%m": "[0-9]{1,2}",
    "%d": "[0-9]{1,2}",
    "%H": "[0-9]{1,2}",
    "%I": "[0-9]{1,2}",
    "%M": "[0-9]{1,2}",
    "%S": "[0-5]?[0-9]",
    ".%f": r"\.[0-9]{1,9}",
    "%p": "[AaPp][Mm]",
    "%z": "(?:Z|[+-][0-9]{2}:?[0-9]{2})",
    "%b": f"(?i:{'|'.join(calendar.month_abbr[1:])})",
    "%B": f"(?i:{'|'.join(calendar.month_name[1:])})",
}
POLARS_DIRECTIVES = {".%f": "%.f", "%z": "%#z"}


@dataclass(frozen=True)
class Dates(TextFormat):
    """Dates in any of several formats that cannot be confused with one another."""

    formats: tuple[str, ...]
    kind = "datetime"

    @property
    def pattern(self) -> str:
        """Match text that begins with the date part of any of the formats."""
        days = dict.fromkeys(re.split("[ T]%[HI]", format_)[0] for format_ in self.formats)
        return f"(?:{_any_shape(days)})(?:[ T].*)?"

    def rivals(self, other: TextFormat) -> bool:
        """Day-first and month-first formats are rivals: `01/02/2024` fits both."""
        return isinstance(other, Dates) and _outline(other) == _outline(self)

    def fitting(self, texts: list[str]) -> Iterator[str]:
        """Give the formats whose regular expression matches at least one of these texts."""
        return (
            format_
            for format_ in self.formats
            if any(re.fullmatch(_shape(format_) or ".+", text) for text in texts)
        )

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as instants in UTC."""
        likely = self.formats
        if len(likely) > 1:
            likely = (*islice(self.fitting(text.drop_nulls().head(1).to_list()), 1), *likely)
        first, *others = dict.fromkeys(likely)
        values = _parse(text, first)
        if values.null_count() == text.null_count() or not others:
            return values
        rows = (values.is_null() & text.str.contains(f"^(?:{_any_shape(others)})$")).arg_true()
        if rows.is_empty():
            return values
        return values.scatter(rows, Dates(tuple(others)).parse(text.gather(rows)))


@dataclass(frozen=True)
class IsoDates(Dates):
    """ISO 8601, with zones also as databases write them: `+01`, ` +0100` or ` UTC`."""

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as instants in UTC."""
        plain = Dates(self.formats)
        values = plain.parse(text)
        if values.null_count() == text.null_count():
            return values
        rows = (values.is_null() & text.is_not_null()).arg_true()
        rest = text.gather(rows).str.replace(" UTC$", "Z")
        rest = rest.str.replace(r"(:[0-9.]+) ?([+-][0-9]{2})$", "${1}${2}00")
        rest = rest.str.replace(r" ([+-][0-9]{2}:?[0-9]{2})$", "${1}")
        return values.scatter(rows, plain.parse(rest))


@dataclass(frozen=True)
class PandasDates(Dates):
    """A declared format with a zone or a fraction, where pandas reads more than `strptime` does.

    `%z` also takes `+01`, `%Z` any name in the time zone database, and `%f` any number of digits.
    """

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as instants in UTC."""
        (format_,) = self.formats
        if "%Z" in TOKEN.findall(format_):  # `strptime` knows only UTC and this machine's zone.
            return _parse_in_pandas(text, format_)
        values = _parse(text, format_)
        rows = (values.is_null() & text.is_not_null()).arg_true()
        if rows.is_empty():
            return values
        return values.scatter(rows, _parse_in_pandas(text.gather(rows), format_))


@dataclass(frozen=True)
class Periods(TextFormat):
    """Months, quarters and weeks as pandas writes them. Each stands for its first day."""

    kind = "datetime"
    pattern = r"[0-9]{4}(?:-[0-9]{2}|Q[1-4]|-[0-9]{2}-[0-9]{2}/[-0-9]{10})"

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as instants."""
        fits = text.str.contains(f"^{self.pattern}$").fill_null(False)
        days = text.str.replace_many({"Q1": "-01", "Q2": "-04", "Q3": "-07", "Q4": "-10"}) + "-01"
        return _parse(days.str.head(10).set(~fits, None), "%Y-%m-%d")


def _outline(dates: Dates) -> str:
    return re.sub("%[dmy]", "%d", dates.formats[0])


def declared(datetime_format: object) -> Dates:
    """Validate a format that the user gave."""
    if not isinstance(datetime_format, str):
        raise InputError("datetime_format must be text, such as '%Y-%m-%d'.")
    plain = re.sub(r"%%|%[-#]", lambda m: m[0] if m[0] == "%%" else "%", datetime_format)
    letters = [token[-1:] for token in re.findall("%.?", plain) if token not in ("%%", "%")]
    if not letters or len(set(letters)) < len(letters) or set(letters) - KNOWN_DIRECTIVES:
        raise InputError(
            f"The datetime_format {quote(datetime_format)} is not valid. "
            "Write it as for Python's strptime, such as '%Y-%m-%d'."
        )
    return (PandasDates if set(letters) & set("fzZ") else Dates)((plain,))


def _any_shape(formats: Iterable[str]) -> str:
    return "|".join(_shape(format_) or ".+" for format_ in formats)


@cache
def _shape(format_: str) -> str | None:
    """Give a format's regular expression, or None if Polars may parse it unlike Python."""
    tokens = TOKEN.findall(format_)
    used = {token[-1] for token in tokens if "%" in token}
    whole_date = "d" in used and used & set("mbB") and used & set("yY")
    if not whole_date or used & set("HIMSfpz") not in map(set, _WHOLE_TIMES):
        return None
    if any("%" in token and token not in SHAPES for token in tokens):
        return None
    return "".join(
        SHAPES.get(token) or (r"\s+" if token.isspace() else re.escape(token)) for token in tokens
    )


_WHOLE_TIMES = ["", *(c + s + z for c in ("HM", "IMp") for s in ("", "S", "Sf") for z in ("", "z"))]


def _parse(text: pl.Series, format_: str) -> pl.Series:
    shape = _shape(format_)
    if shape is None:
        return _parse_in_python(text, format_)
    if not TOUCHING.search(format_):
        return _parse_shaped(text, format_, shape)
    # Python and Polars split a run of digits alike only if every part is padded.
    values = _parse_shaped(text, format_, shape.replace("{1,2}", "{2}").replace("[0-5]?", "[0-5]"))
    rows = (values.is_null() & text.is_not_null()).arg_true()
    return values.scatter(rows, _parse_in_python(text.gather(rows), format_))


def _parse_in_python(text: pl.Series, format_: str) -> pl.Series:
    distinct, codes = encode(text)
    parsed = [None if cell is None else _strptime(cell, format_) for cell in distinct]
    return pl.Series(parsed, dtype=INSTANT).gather(codes)


def _parse_in_pandas(text: pl.Series, format_: str) -> pl.Series:
    import pandas as pd

    def read(cells: list[str | None]) -> pl.Series:
        try:
            moments = pd.to_datetime(cells, format=format_, errors="coerce", utc=True)
        except Exception as error:
            # pandas 2 raises pytz's errors for an hour that is unclear, and pandas 3 has no pytz.
            if not isinstance(error, UNREADABLE) and type(error).__module__ != "pytz.exceptions":
                raise
            if len(cells) == 1:
                return pl.Series([None], dtype=INSTANT)
            return pl.concat([read(cells[: len(cells) // 2]), read(cells[len(cells) // 2 :])])
        return pl.Series(moments.tz_localize(None).to_numpy("datetime64[us]"))

    distinct, codes = encode(text)
    cells = [None if cell in ("now", "today") else cell for cell in distinct]  # pandas reads these.
    return read(cells).gather(codes) if cells else pl.Series(dtype=INSTANT)


def _parse_shaped(text: pl.Series, format_: str, shape: str) -> pl.Series:
    if "%M" in format_ or len(text) <= FEW:
        return _parse_each(text, format_, shape)
    days, codes = encode(text)  # Days repeat, so each is parsed once.
    return _parse_each(days, format_, shape).gather(codes)


def _parse_each(text: pl.Series, format_: str, shape: str) -> pl.Series:
    translated = "".join(POLARS_DIRECTIVES.get(token, token) for token in TOKEN.findall(format_))
    cell = pl.first()
    if translated.endswith("%.f") and (digits := _fraction_digits(text)):
        translated = translated.removesuffix("%.f") + f".%{digits}f"  # This is six times faster.
    value = cell.str.to_datetime(translated, time_unit="us", strict=False, cache=False)
    value = value.to_physical().cast(INSTANT)
    if "%y" in format_:  # Python's two-digit years begin with 1969, and Polars' with 1970.
        value = pl.when(value.dt.year() == 2069).then(value.dt.offset_by("-100y")).otherwise(value)
    read = text.to_frame().select(pl.when(cell.str.contains(f"^{shape}$")).then(value))
    in_calendar = cell.is_between(dt.datetime.min, dt.datetime.max)  # Polars has a year 0.
    return read.select(pl.when(in_calendar).then(cell)).to_series()


def _fraction_digits(text: pl.Series) -> int | None:
    """Give the length of the fraction that ends every cell, if it is one that Polars knows."""
    first = text.drop_nulls().first()
    digits = len(str(first).rpartition(".")[2])
    return digits if digits in (3, 6, 9) and text.str.slice(-digits - 1, 1).eq(".").all() else None


def _strptime(text: str, format_: str) -> dt.datetime | None:
    try:
        moment = dt.datetime.strptime(text, format_)
        return moment.replace(tzinfo=None) - (moment.utcoffset() or dt.timedelta())
    except ValueError, OverflowError:
        return None


def _with_times(*days: str, separators: str = " ") -> Dates:
    clocks = [f"%H:%M{s}{z}" for s in (":%S", ":%S.%f", "") for z in ("", "%z")]
    clocks += ["%I:%M %p", "%I:%M:%S %p"]
    timed = [
        day + separator + clock for day in days for separator in separators for clock in clocks
    ]
    return Dates((*days, *timed))


ISO = IsoDates(_with_times("%Y-%m-%d", separators=" T").formats)
DATE_FORMATS = (
    ISO,
    _with_times("%Y/%m/%d"),
    _with_times("%d.%m.%Y"),
    *(
        _with_times(mark.join(order))
        for mark in "/-"
        for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))
    ),
    *map(_with_times, ("%d/%m/%y", "%m/%d/%y", "%y/%m/%d")),
    _with_times("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)
KNOWN_DATE_FORMATS = (*DATE_FORMATS, Periods())
"""For a column that is known to hold dates. Elsewhere `2011-12` may as well be a school year."""
