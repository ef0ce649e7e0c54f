"""A relationship from a table to itself gives the same result streamed as in memory."""

import pytest
from staff import STAFF, staff
from tables import assert_same_result

import synthcheck


@pytest.mark.parametrize("broken", [False, True])
def test_staff_and_their_bosses(broken):
    sides = staff(2000, 1), staff(2000, 2, broken)
    wanted = synthcheck.evaluate(*({"staff": side} for side in sides), STAFF)
    found = synthcheck.evaluate(*({"staff": side.lazy()} for side in sides), STAFF, memory="200KB")
    assert_same_result(found, wanted)
    (references,) = (check for check in found.checks if check.metric == "ReferentialIntegrity")
    assert references.failed_rows == 49 * broken
