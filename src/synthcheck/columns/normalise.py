"""Text normalisation, to find strings that differ only in case, spacing or accents."""

import unicodedata


def fold(value: object, keep_accents: bool = False) -> str:
    """Write a value without letter case, spaces, letter width and, by default, accents.

    >>> fold(" São  Paulo"), fold(" São  Paulo", keep_accents=True)
    ('saopaulo', 'sãopaulo')
    """
    text = str(value)
    if not text.isascii():
        text = unicodedata.normalize("NFKC" if keep_accents else "NFKD", text)
        text = "".join(c for c in text if keep_accents or not unicodedata.combining(c))
    return "".join(text.casefold().split())


def fold_name(name: object) -> str:
    """Fold the name of a table or a column. Underscores go too, and accents stay."""
    return fold(name, keep_accents=True).replace("_", "")
