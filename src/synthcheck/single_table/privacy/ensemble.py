"""Guessing sensitive categories by a vote of several attackers."""

from collections.abc import Sequence

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.errors import InputError
from synthcheck.single_table.privacy.base import NO_GUESS, Attacker, CategoricalPrivacyMetric


class CategoricalEnsembleAttacker(Attacker):
    """Takes the commonest guess. In a tie, the one that first had so many votes wins."""

    def __init__(self, attackers: Sequence[type[Attacker]] = ()) -> None:
        ours = [isinstance(each, type) and issubclass(each, Attacker) for each in attackers]
        if not ours or not all(ours):
            raise InputError(
                "Pass a list of synthcheck's attacker classes, as in "
                "model_kwargs={'attackers': [CategoricalNBAttacker, CategoricalRFAttacker]}."
            )
        self.attackers = [attacker() for attacker in attackers]

    def guess(self, keys: Array, secrets: Array, asked: Array) -> Array:
        guesses = np.array([each.guess(keys, secrets, asked) for each in self.attackers])
        votes_so_far = [
            (guesses[: turn + 1] == guess).all(axis=2).sum(axis=0) * (guess[:, 0] != NO_GUESS)
            for turn, guess in enumerate(guesses)
        ]
        return guesses[np.argmax(votes_so_far, axis=0), np.arange(len(asked))]


class CategoricalEnsemble(CategoricalPrivacyMetric):
    """How often the vote of `model_kwargs["attackers"]` is wrong. The best score is 1.

    >>> import polars as pl
    >>> from synthcheck.single_table.privacy.cap import CAPAttacker
    >>> real = pl.DataFrame({"town": ["a", "b"], "ill": [True, False]})
    >>> voters = {"attackers": [CAPAttacker]}
    >>> CategoricalEnsemble.compute(real, real, None, None, ["town"], ["ill"], voters)
    0.0
    """

    name = "Ensemble"
    MODEL = CategoricalEnsembleAttacker
