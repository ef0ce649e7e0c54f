"""Whether the synthetic rows tell who was in the training data."""

from collections.abc import Sequence

import numpy as np

from synthcheck.checks.privacy.attacks.base import Attack
from synthcheck.checks.privacy.attacks.risk import Attempt
from synthcheck.checks.privacy.attacks.study import Attribute, Search, Study
from synthcheck.checks.score import Cause
from synthcheck.columns.column import Array

FALSE_POSITIVE_RATE = 0.01
NEGLIGIBLE = 1e-6


class Membership(Attack):
    question = "Can one tell who was in the real data?"
    cause = Cause(
        "People can be recognised as training data",
        "Do not release this: make the generator memorise less, and keep it from reusing rare real "
        "values.",
    )
    unchecked = "membership inference"
    outcome = (
        "An outsider who goes by {how} would pick out {training} of the training rows as having "
        "been in the data, and wrongly {control} of the holdout rows."
    )

    def attempts(self, study: Study) -> Sequence[Attempt]:
        # No score looks at the side that a target is from, so without a leak they are exchangeable.
        known, targets = study.of(self.known), study.targets
        distance = Search(known, study.synthetic).distances(targets)
        usual = np.empty(len(targets))
        for half in (0, 1):
            usual[half::2] = Search(known, targets[1 - half :: 2]).distances(targets[half::2])
        scores = {
            "the distance to the nearest synthetic row": -distance,
            "the distance to the nearest synthetic row, relative to that to other real rows": (
                -(distance + NEGLIGIBLE) / (usual + NEGLIGIBLE)
            ),
            "the reuse of their rare values": sum(_reuse(study, each) for each in known),
        }
        return [
            Attempt(study, how, *_accused(*study.split(np.round(score, 9))))
            for how, score in scores.items()
        ]


def _reuse(study: Study, attribute: Attribute) -> Array:
    """Give each target whose value is in the synthetic rows 1 over the real rows that share it."""
    codes = attribute.codes[study.targets]
    reused = np.bincount(attribute.codes[study.synthetic], minlength=len(attribute.levels)) > 0
    return reused[codes] / attribute.real_counts[codes]


def _accused(training: Array, control: Array) -> tuple[Array, Array]:
    """Mark the scores above the control's top hundredth. Those tied at its edge count in part."""
    allowed = FALSE_POSITIVE_RATE * len(control)
    edge = np.sort(control)[-1 - int(allowed)]
    part = (allowed - (control > edge).sum()) / (control == edge).sum()
    ours, theirs = ((side > edge) + part * (side == edge) for side in (training, control))
    return ours, theirs
