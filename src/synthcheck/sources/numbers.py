"""The spellings of numbers and booleans."""

from dataclasses import dataclass

import polars as pl

from synthcheck.sources.reading import Spelling

BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}


@dataclass(frozen=True)
class Whole(Spelling):
    """Whole numbers, read exactly: `12` or `12.0`."""

    kind = "number"
    pattern = r"[+-]?[0-9]+(\.0*)?"

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as 64-bit integers."""
        values = text.cast(pl.Int64, strict=False)
        if values.null_count() == text.null_count():
            return values
        return text.str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)


@dataclass(frozen=True)
class Fractional(Spelling):
    """Numbers as programs write them: `-1.5`, `2e-3`, `inf`."""

    kind = "number"
    pattern = r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity))"

    def parse(self, text: pl.Series) -> pl.Series:
        """Read the text as floats."""
        return text.cast(pl.Float64, strict=False).fill_nan(None)


@dataclass(frozen=True)
class Boolean(Spelling):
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


NUMBER_SPELLINGS = (Whole(), Fractional())
