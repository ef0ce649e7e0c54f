"""The terms of the trade that messages use, each with its meaning in plain words."""

import re

from markupsafe import Markup

from synthcheck.wording import printable

MEANINGS = {
    "fresh real data": (
        "Other real records from the same source, which the generator never saw. Good synthetic "
        "data differs from the real table about as much as they would."
    ),
    "holdout": "Real rows that were kept from the generator, to serve as fresh real data.",
    "training row": "A real row that the generator learned from.",
    "95% interval": "The range in which the true figure most likely lies, allowing for chance.",
    "AUC": "How well a model tells two kinds of row apart: 0.5 is guessing, 1 is always right.",
    "R2": "How much of a number's variation a model predicts: 0 is none, and 1 is all.",
    "classifier": "A program that learns from examples to sort rows into kinds.",
    "regression": "The usual analysis of how much each column raises or lowers an outcome.",
    "excess risk": (
        "How much better an attack works on people in the real table than on others: 0 is no "
        "better, and 1 is always."
    ),
    "singling out": "Finding a description in the synthetic data that fits just one real person.",
    "linkability": "Using the synthetic data to match two partial records of one person.",
    "membership inference": "Telling from the synthetic data whether a person was in the real one.",
    "attribute inference": "Learning something secret about a person from the synthetic data.",
    "foreign key": "A column that names a row of another table, which is called its parent.",
    "primary key": "The column that gives each row of a table its own identity.",
}
_PATTERN = re.compile(
    "|".join(rf"(?<![\w'])({re.escape(term)})(?![\w'])" for term in list(MEANINGS)[1:])
)
"""The first term is in so many sentences that marking it would distract."""


def anchor(term: str) -> str:
    """Give the place of a term in the page's glossary."""
    return f"term{list(MEANINGS).index(term)}"


def explained(text: str) -> Markup:
    """Escape a sentence, and link the first use of each term to its meaning."""
    text, pieces, end, seen = printable(text), list[str](), 0, set()
    for match in _PATTERN.finditer(text):
        if (term := match[0]) not in seen:
            link = Markup('<a class="term" href="#{}" title="{}">{}</a>')
            pieces += text[end : match.start()], link.format(anchor(term), MEANINGS[term], term)
            end = match.end()
            seen.add(term)
    return Markup().join([*pieces, text[end:]])
