"""The figures of one check, arranged as a small picture: labelled rows, each with both sides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from synthcheck.wording import percents


@dataclass(frozen=True)
class Row:
    """One figure on both sides, with any 95% intervals. A `marked` one is at fault."""

    label: str
    real: float | None
    synthetic: float
    marked: bool = False
    real_interval: Sequence[float] | None = None
    synthetic_interval: Sequence[float] | None = None


@dataclass(frozen=True)
class Plot:
    """Shares as bars, or with `marks` any figures as dots on an axis.

    Attributes:
        gist: Its point in a few words with a number, to follow a finding's title.
        sides: What the real and the synthetic figure are called.
        marks: Places on the axis, each with its meaning.
        form: How a figure on the axis is written, as a format specification.
    """

    caption: str
    rows: Sequence[Row]
    gist: str = ""
    sides: tuple[str, str] = ("Real", "Synthetic")
    marks: Mapping[float, str] | None = None
    form: str = "z.2f"

    @classmethod
    def of_share(cls, caption: str, real: float | None, synthetic: float, gist: str = "") -> Plot:
        """Draw the one share that a finding names."""
        return cls(caption, [Row("", real, synthetic)], gist)


def against(synthetic: float, real: float, of: str = "") -> str:
    """Write two shares for a gist.

    >>> against(0.319, 0.1)
    '31.9% against a real 10.0%'
    >>> against(0.319, 0.1, of="values")
    '31.9% of values, against a real 10.0%'
    """
    return (f" of {of}," * bool(of) + " against a real ").join(percents(synthetic, real))
