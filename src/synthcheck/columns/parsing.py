"""Parse options: how stored cells become the values that are compared."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.coding import encode
from synthcheck.columns.column import Column, Kind

USUAL_MARKERS = tuple(
    dict.fromkeys(
        variant
        for word in ("NA", "N/A", "NaN", "NULL", "None", "Null", "<NA>", "NaT")
        for variant in (word, word.lower(), word.upper())
    )
)
DTYPES: dict[Kind, pl.DataType] = {"number": pl.Float64(), "datetime": pl.Datetime("us")}


class TextFormat:
    """One way in which numbers, dates or booleans are written as text."""

    kind: ClassVar[Kind]

    @property
    def pattern(self) -> str:
        """A regular expression for text in this format, to rule it out without parsing."""
        raise NotImplementedError

    def parse(self, text: pl.Series) -> pl.Series:
        """Give the values, and null where the text is not in this format."""
        raise NotImplementedError

    def rivals(self, other: TextFormat) -> bool:
        """Tell whether some text fits both formats, with a different value in each."""
        return False


@dataclass(frozen=True)
class ParseOptions:
    """The steps from a stored column to a comparable one, in the order of the attributes.

    Attributes:
        coded: Dictionary-encode text first, so that each distinct text is handled once.
        tidy: Trim spaces, compose accents, and take empty text as missing.
        missing: Markers of a missing value. One such as `-999` also matches that number.
        text_format: Parse text in this format. Cells that do not parse are invalid.
        kind: Cells of any other kind are invalid.
        dtype: Cast to the type that both sides share.
        tagged: Write values and invalid cells as tagged text, where no type holds both sides.
    """

    coded: bool = False
    tidy: bool = False
    missing: tuple[str, ...] = ()
    text_format: TextFormat | None = None
    kind: Kind | None = None
    dtype: pl.DataType | None = None
    tagged: bool = False

    def apply(self, column: Column) -> Column:
        """Read a stored column."""
        values, codes, invalid = column.values, column.codes, None
        if values.dtype == pl.String and self.coded and codes is None:
            values, codes = encode(values)
        if self.text_format is not None and column.kind not in ("empty", self.text_format.kind):
            values, invalid = self._parse(values, self.text_format, column.mixed)
        elif values.dtype == pl.String:
            values = self._clean(values)
        if values.dtype.is_numeric() and self.missing not in ((), USUAL_MARKERS):
            values = _without_numbers(values, self.missing)
        if self.kind is not None and Column(values).kind != self.kind:
            values, invalid = _keep_kind(values, self.kind, column.mixed)
        if self.dtype is not None:
            values = values.cast(self.dtype, strict=False)
        if self.tagged:
            values = tagged.tag(values)
            return Column(
                values if invalid is None else values.fill_null(invalid), codes, mixed=True
            )
        return Column(values, codes, invalid, column.mixed and values.dtype == pl.String)

    def _clean(self, text: pl.Series) -> pl.Series:
        if not self.tidy and not self.missing:
            return text
        cell = pl.first()
        if self.tidy:
            cell = cell.str.strip_chars()
            if text.str.len_bytes().sum() != text.str.len_chars().sum():
                cell = cell.str.normalize("NFC")
        text = text.to_frame().select(cell).to_series()
        absent = text.is_in([*self.missing, *[""] * self.tidy]) if self.missing else text == ""
        return text.set(absent, None) if absent.any() else text

    def _parse(
        self, text: pl.Series, text_format: TextFormat, mixed: bool
    ) -> tuple[pl.Series, pl.Series | None]:
        if text.dtype.is_float():  # Dates such as 20240131, in a column with nulls.
            text = text.cast(pl.String).str.strip_suffix(".0")
        text = text.cast(pl.String)
        if self.missing and self.missing != USUAL_MARKERS:
            text = self._clean(text)  # The user's markers may look like values: -999.
        values = text_format.parse(text)
        if mixed and text_format.kind in tagged.TAGS:
            values = tagged.untag_kind(text, text_format.kind).fill_null(values)
        if values.null_count() == text.null_count():
            return values, None
        # Only the cells that did not parse as they stand pay for cleaning.
        rows = (values.is_null() & text.is_not_null()).arg_true()
        rest = self._clean(text.gather(rows))
        again = text_format.parse(rest)
        values = values.scatter(rows, again)
        if again.null_count() == rest.null_count():
            return values, None
        return values, text.clear(len(text)).scatter(rows, rest.set(again.is_not_null(), None))


def _without_numbers(values: pl.Series, markers: tuple[str, ...]) -> pl.Series:
    """Take a marker such as -999 as missing, however the number is stored or written."""
    numbers = pl.Series(markers).cast(pl.Float64, strict=False).drop_nulls()
    if values.dtype == pl.Float32:
        numbers = numbers.cast(pl.Float32).cast(pl.Float64)
    return values.set(values.cast(pl.Float64).is_in(numbers.implode()).fill_null(False), None)


def _keep_kind(values: pl.Series, kind: Kind, mixed: bool) -> tuple[pl.Series, pl.Series | None]:
    if kind == "number" and values.dtype == pl.Boolean:
        return values.cast(pl.Int64), None
    text = tagged.tag(values)
    kept = (
        tagged.untag_kind(text, kind) if mixed else pl.Series(dtype=DTYPES[kind]).clear(len(text))
    )
    if kept.null_count() == text.null_count():
        return kept, None
    return kept, text.set(kept.is_not_null(), None)
