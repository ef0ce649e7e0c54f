"""Small pieces of sentences: counts, shares, lists and quoted text."""

from collections.abc import Iterable

LONGEST_QUOTE = 60


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot act on a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shortened(text: str) -> str:
    """Cut off text that is too long to quote, and end it with dots."""
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "..."


def quote(value: object) -> str:
    """Write a value or a name for a sentence: text in quotes, anything else bare."""
    if value is None:
        return "a missing value"
    if not isinstance(value, str):
        return printable(str(value))
    return f"'{printable(shortened(value))}'"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write `1 row` or `2,500 rows`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int | None = None) -> str:
    """Write `a, b and c`; past `most` items, the rest are counted."""
    parts = list(items)
    if most is not None and len(parts) > most:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def between(low: object, high: object) -> str:
    """Write `from 1 to 5`, or `at most 5` or `at least 1` where the other end is None."""
    if low is None or high is None:
        return f"at most {high}" if low is None else f"at least {low}"
    return str(low) if low == high else f"from {low} to {high}"


def percent(share: float, decimals: int = 1) -> str:
    """Write a share as a percentage that reads 0% or 100% only when it is exactly that."""
    if share in (0, 1):
        return f"{share:.0%}"
    for places in range(decimals, 5):
        if 0 < round(share * 100, places) < 100:
            return f"{share:.{places}%}"
    return ">99.9999%" if share > 0.5 else "<0.0001%"


def suggestion(word: object, choices: Iterable[object]) -> str:
    """Write ` Did you mean 'x'?` where a choice is close to the word, and nothing otherwise."""
    from difflib import get_close_matches

    close = get_close_matches(str(word), [str(choice) for choice in choices], n=1)
    return f" Did you mean {quote(close[0])}?" if close else ""


def out_of(count: int, total: int, noun: str, singular: str, plural: str) -> str:
    """Write `1 of 20 values is` or `3 of 20 values are`."""
    return f"{count:,} of {counted(total, noun)} {singular if count == 1 else plural}"


def percents(first: float, second: float) -> tuple[str, str]:
    """Write two shares with enough decimals to show how they differ.

    >>> percents(0.0031, 0.0009), percents(0.5, 0.25)
    (('0.31%', '0.09%'), ('50.0%', '25.0%'))
    """
    small = min(max(first, second), 1 - min(first, second)) < 0.01
    written = ((percent(first, n), percent(second, n)) for n in range(1 + small, 5))
    return next((pair for pair in written if pair[0] != pair[1]), (percent(first), percent(second)))


def contrast(synthetic: float, real: float, noun: str = "rows") -> str:
    """Write `2.0% of the synthetic rows, against 9.0% of the real ones`."""
    ours, theirs = (
        "none" if s == "0%" else "all" if s == "100%" else s for s in percents(synthetic, real)
    )
    return f"{ours} of the synthetic {noun}, against {theirs} of the real ones"


def named(column: object) -> str:
    """Write a column as the subject of a sentence, also one that has no name."""
    return "the value" if column is None else quote(str(column))
