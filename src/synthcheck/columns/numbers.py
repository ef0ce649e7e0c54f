"""Parsing numbers, durations and booleans from text."""

from dataclasses import dataclass

import polars as pl

from synthcheck.columns.column import DAY
from synthcheck.columns.parsing import TextFormat

BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}
_SPACERS = " \u00a0\u202f\u2009'\u2019"
_TYPOGRAPHIC = {"\u2212": "-", **{chr(ord(c) + 0xFEE0): c for c in "0123456789.,+-"}}
"""The minus sign and the full-width characters."""


@dataclass(frozen=True)
class Whole(TextFormat):
    """Whole numbers, read exactly: `12` or `12.0`. With `wide`, of up to 38 digits."""

    wide: bool = False
    kind = "number"
    pattern = r"[+-]?[0-9]+(\.0*)?"

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as integers."""
        dtype = pl.Int128 if self.wide else pl.Int64
        values = text.cast(dtype, strict=False)
        if values.null_count() == text.null_count():
            return values
        rows = (values.is_null() & text.is_not_null()).arg_true()
        rest = text.gather(rows).str.replace(r"\.0*$", "")
        return values.scatter(rows, rest.cast(dtype, strict=False))


@dataclass(frozen=True)
class Fractional(TextFormat):
    """Numbers as programs write them: `-1.5`, `2e-3`, `inf`."""

    kind = "number"
    pattern = r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity))"

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as floats."""
        return text.cast(pl.Float64, strict=False).fill_nan(None)


@dataclass(frozen=True)
class Grouped(TextFormat):
    """Numbers as people write them: `1,234.5`, or with a comma as the `decimal` mark `1.234,5`."""

    decimal: str
    kind = "number"

    @property
    def _marks(self) -> str:
        return _SPACERS + ("," if self.decimal == "." else ".")

    @property
    def pattern(self) -> str:
        """Match digits in groups of three or, as in India, two; `(12)` and `12-` are negative."""
        mark, point = f"[{self._marks}]", f"[{self.decimal}]"
        whole = f"[0-9]+|[1-9][0-9]{{0,2}}({mark}[0-9]{{3}})+"
        if self.decimal == ".":
            whole += "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"
        number = f"(({whole})({point}[0-9]*)?|{point}[0-9]+)([eE][+-]?[0-9]+)?"
        return rf"[+\u2212-]?({number}|(?i:inf|infinity))|\({number}\)|{number}-"

    def rivals(self, other: TextFormat) -> bool:
        """The two decimal marks are rivals: `1,234` fits both."""
        return isinstance(other, Grouped)

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as floats."""
        cell = pl.first().str.replace_many(_TYPOGRAPHIC)
        plain = cell.str.replace_many(dict.fromkeys(self._marks, "") | {self.decimal: "."})
        plain = plain.str.replace(r"^\((.*)\)$|^(.*)-$", "-${1}${2}")
        value = pl.when(cell.str.contains(f"^(?:{self.pattern})$")).then(plain)
        return text.to_frame().select(value.cast(pl.Float64, strict=False)).to_series()


@dataclass(frozen=True)
class Duration(TextFormat):
    """Durations as pandas and Python write them, `2 days 03:00:00`, read as microseconds.

    With `loose`, also `2 days`, which is as likely to be a category.
    """

    loose: bool = False
    kind = "number"

    @property
    def pattern(self) -> str:
        """Match days, then hours, minutes and seconds."""
        clock = r"(?:,? \+?([0-9]{1,2}):([0-9]{2}):([0-9]{2}(?:\.[0-9]+)?))"
        return r"(-?[0-9]{1,6}) days?" + clock + "?" * self.loose

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as whole microseconds, as a column of durations is."""
        parts = text.str.extract_groups(f"^{self.pattern}$").struct.unnest()
        days, hours, minutes = (part.cast(pl.Int64) for part in parts.get_columns()[:3])
        nanoseconds = (parts.to_series(3).cast(pl.Float64) * 1e9).round().cast(pl.Int64)
        clock = (hours * 60 + minutes) * 60_000_000 + nanoseconds // 1000
        return (days * DAY + clock.fill_null(0)).alias(text.name)

    @staticmethod
    def write(spans: pl.Series) -> pl.Series:
        """Write durations in this format."""
        total = spans.dt.total_microseconds()
        clock = (total % DAY * 1000).cast(pl.Time).dt.to_string("%H:%M:%S%.f")
        return (total // DAY).cast(pl.String) + " days " + clock


@dataclass(frozen=True)
class Boolean(TextFormat):
    """`true` and `false` in any letter case; with `loose`, also `yes`, `t`, `1` and their like."""

    loose: bool = False
    kind = "boolean"

    @property
    def _words(self) -> dict[str, bool]:
        return BOOLEAN_WORDS if self.loose else {"true": True, "false": False}

    @property
    def pattern(self) -> str:
        """Match any of the words."""
        return f"(?i:{'|'.join(self._words)})"

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as booleans."""
        lower = text.str.to_lowercase()
        return lower.replace_strict(self._words, default=None, return_dtype=pl.Boolean)


DECIMAL_POINT, DECIMAL_COMMA = Grouped("."), Grouped(",")
_FRACTIONS = (Fractional(), DECIMAL_POINT, DECIMAL_COMMA)
NUMBER_FORMATS = (Whole(), *_FRACTIONS, Duration(loose=True))
"""In order of preference, for when several fit a column equally well."""
WHOLE_FORMATS = (Whole(), Whole(wide=True))
EXACT_FORMATS = (*WHOLE_FORMATS, *_FRACTIONS, Duration())
"""For keys and categories, whose long digits a float would round."""
