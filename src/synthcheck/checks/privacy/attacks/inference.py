"""Whether the synthetic rows tell a secret better for training rows than for other people."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from synthcheck.checks.privacy.attacks.base import Attack, names
from synthcheck.checks.privacy.attacks.risk import Attempt
from synthcheck.checks.privacy.attacks.study import Attribute, Search, Study
from synthcheck.checks.score import Cause, Undefined
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.dataset.hints import words

MOST_SECRETS = 4
TOLERANCE = 0.05
SENSITIVE_WORDS = frozenset(
    {"income", "salary", "wage", "wages", "earnings", "debt", "wealth", "credit", "balance"}
    | {"diagnosis", "disease", "illness", "health", "hiv", "cancer", "medication", "disability"}
    | {"race", "ethnicity", "religion", "orientation", "party", "vote", "union"}
    | {"arrest", "arrests", "conviction", "convictions", "offence", "offense", "pregnant"}
)


class AttributeInference(Attack):
    question = "Can a person's secret be learned?"
    cause = Cause(
        "Sensitive values can be inferred",
        "Do not release this: make the generator memorise less, or coarsen or drop the sensitive "
        "column or those that lead to it.",
    )
    unchecked = "attribute inference"
    outcome = (
        "The nearest synthetic row gives {how} for {training} of the training rows, against "
        "{control} of the holdout rows."
    )

    async def subjects(self, study: Study) -> Sequence[Sequence[MatchedColumn]]:
        secrets = self.named(self.scope.sensitive)
        if not secrets:
            known = self.named(self.scope.known)
            unknown = [column for column in self.records if column not in known]
            ranked = sorted(study.of(unknown or self.records), key=_preference)
            secrets = [attribute.column for attribute in ranked[:MOST_SECRETS]]
        return [[column] for column in secrets]

    @property
    def known(self) -> list[MatchedColumn]:
        return [column for column in super().known if column not in self.columns]

    def threat(self) -> str:
        if self.named(self.scope.sensitive):
            return super().threat()
        return f"Taken as sensitive: {names(self.columns)} (--sensitive). {super().threat()}"

    def attempts(self, study: Study) -> Sequence[Attempt]:
        if not self.known:
            raise Undefined("real", "There is no other known column to infer it from.")
        (secret,), targets = study.of(self.columns), study.targets
        search, levels = Search(study.of(self.known), study.synthetic), len(secret.levels)
        offered = np.sort(search.groups * levels + secret.codes[study.synthetic])
        first, last = _right_guesses(secret, targets)
        right, guesses = np.zeros((2, len(targets)))
        for pairs in search.pairs(targets):
            start = pairs.reference.astype(np.int64) * levels
            hits = offered.searchsorted(start + last[pairs.query], "right")
            hits -= offered.searchsorted(start + first[pairs.query])
            right += np.bincount(pairs.query, hits, len(targets))
            guesses += np.bincount(pairs.query, search.sizes[pairs.reference], len(targets))
        how = names(self.columns) + f" within {TOLERANCE:.0%}" * (secret.extent is not None)
        return [Attempt(study, how, *study.split(right / guesses))]


def _preference(attribute: Attribute) -> tuple[bool, bool, bool, float]:
    """Put telling names first, then categories, and the most varied of each."""
    plain = SENSITIVE_WORDS.isdisjoint(words(attribute.name))
    return not attribute.entropy, plain, attribute.column.spec.continuous, -attribute.entropy


def _right_guesses(secret: Attribute, rows: Array) -> tuple[Array, Array]:
    """Give the first and the last level that is a right guess for each row.

    A number may be off by 5% of itself, but by no more of the range, or any year would be right.
    """
    codes = secret.codes[rows]
    if secret.extent is None:
        return codes, codes
    truth, ordered = secret.numbers[codes], secret.numbers[1:]
    size = np.inf if secret.levels.dtype == pl.Datetime else np.abs(truth)
    slack = TOLERANCE * np.fmin(size, secret.extent.width)
    first = 1 + ordered.searchsorted(truth - slack)
    last = ordered.searchsorted(truth + slack, "right")
    return np.where(codes > 0, first, 0), np.where(codes > 0, last, 0)
