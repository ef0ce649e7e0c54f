from synthcheck.checks.validity.regex_format import regex_format_adherence
from synthcheck.single_column.base import AsStored


class RegexFormatAdherence(AsStored):
    """The share of synthetic values that are missing or match `regex_format` in full.

    The best score is 1. A named group may capture only what it captures in some real value.

    >>> RegexFormatAdherence.compute(["A1"], ["B2", "B", None, "C3"], "[A-Z][0-9]")
    0.75
    """

    area = "validity"
    measure = staticmethod(regex_format_adherence)
