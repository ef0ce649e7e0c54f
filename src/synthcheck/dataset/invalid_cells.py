"""Why cells are not of their column's type, in words that reveal no cell."""

import re
from collections.abc import Sequence

EXAMINED = 100
_DATE = r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}\b.*"
_SPREADSHEET_ERROR = (r"#[A-Z/0]+[!?]?", "a spreadsheet's error values")
_IN_NUMBERS = (
    _SPREADSHEET_ERROR,
    (
        _DATE,
        "dates; if the other side has a spreadsheet's serial day numbers, format them as dates",
    ),
    (r"[-+(]?[$€£¥₹] ?[-\d., ]+\)?|[-\d., ]+\s?[$€£¥₹]", "amounts with a currency sign; remove it"),
    (r"[-+]?[\d.,]+\s?%", "percentages; remove the sign"),
    (r"[-+]?\d*[.,][\d.,]+", "numbers with another decimal mark than the rest"),
)
_IN_DATES = (
    _SPREADSHEET_ERROR,
    (r"\d{5}(\.\d*)?", "a spreadsheet's serial day numbers; format the cells as dates"),
    (r"-?\d{9,19}(\.\d*)?", "counts of seconds or milliseconds since 1970; save them as dates"),
    (_DATE, "days that do not exist, or dates in another format"),
)


def likely_cause(invalid: Sequence[object], numeric: bool) -> str:
    """Write ` (they look like ...)` if the invalid numbers or dates share a known form."""
    texts = [str(cell).strip() for cell in invalid[:EXAMINED]]
    for pattern, cause in _IN_NUMBERS if numeric else _IN_DATES:
        if all(re.fullmatch(pattern, text) for text in texts):
            return f" (they look like {cause})"
    return ""
