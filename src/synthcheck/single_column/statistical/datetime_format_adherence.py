from synthcheck.checks.validity.datetime_format import datetime_format_adherence
from synthcheck.single_column.base import AsStored


class DatetimeFormatAdherence(AsStored):
    """The share of synthetic values that are missing or parse with `datetime_format`.

    The best score is 1. Dates that are not stored as text have no format, and give NaN.

    >>> DatetimeFormatAdherence.compute(["2024-01-31"], ["2024-02-29", "2024-02-30"], "%Y-%m-%d")
    0.5
    """

    area = "validity"
    measure = staticmethod(datetime_format_adherence)
