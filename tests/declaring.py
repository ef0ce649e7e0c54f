"""Testing the constraint that a learned rule suggests."""

import json

from synthcheck import evaluate


def assert_declarable(rule, real, synthetic, metadata=None):
    """As JSON, it holds on the real data, blames the same rows, and takes the rule's place."""
    constraints = json.loads(json.dumps([rule.constraint]))
    for data, rows in (
        (real, rule.details.get("real_broken_rows", 0)),
        (synthetic, rule.failed_rows),
    ):
        checks = evaluate(real, data, metadata, only="rules", constraints=constraints).checks
        (declared,) = (check for check in checks if check.metric == "ConstraintAdherence")
        assert declared.failed_rows == rows
        assert rule.constraint not in [
            check.constraint for check in checks if check is not declared
        ]
    assert declared.rows == rule.rows
