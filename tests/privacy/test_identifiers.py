import uuid

import numpy as np
import polars as pl
import pytest
from support import check_of, command

from synthcheck import evaluate


def emails(first, rows=200):
    return [f"person{number}@example.org" for number in range(first, first + rows)]


def tokens(seed, rows=200):
    random = np.random.default_rng(seed)
    return [str(uuid.UUID(bytes=random.bytes(16))) for _ in range(rows)]


def reuse(real, synthetic, name="column", spec=None, **options):
    """Give the check of one column, or None if it is not searched."""
    metadata = spec and {"columns": {name: spec}}
    sides = (pl.DataFrame({name: cells}) for cells in (real, synthetic))
    checks = evaluate(*sides, metadata, only="privacy", **options).checks
    return next((check for check in checks if check.metric == "IdentifierReuse"), None)


def test_one_real_address_fails_and_is_never_printed(tmp_path):
    files = [tmp_path / name for name in ("real.csv", "synthetic.csv", "result.json")]
    pl.DataFrame({"contact": emails(0)}).write_csv(files[0])
    pl.DataFrame({"contact": emails(199)}).write_csv(files[1])
    run = command("evaluate", *files[:2], "--only", "privacy", "--reveal", "--json", files[2])
    assert run.status == 1
    assert "contact" in run.out
    assert "person199" not in run.out + run.err + files[2].read_text()
    check = check_of(evaluate(*files[:2], only="privacy"), "IdentifierReuse", "contact")
    assert (check.failed_rows, list(check.rows), check.score, check.values) == (1, [0], 0.995, {})


def test_new_addresses_pass_and_missing_ones_match_nothing():
    check = reuse([*emails(0), None], [*emails(500), None])
    assert (check.status, check.failed_rows) == ("pass", 0)


def test_addresses_that_repeat_in_the_real_table_are_still_personal():
    assert reuse(emails(0, 20) * 10, emails(15, 20)).failed_rows == 5
    assert reuse(emails(0, 20) * 10, emails(15, 20)).status == "fail"


def test_a_placeholder_is_no_address():
    real, synthetic = ([*emails(first), *["unknown"] * 9] for first in (0, 500))
    assert reuse(real, synthetic, spec={"sdtype": "email"}).failed_rows == 0


@pytest.mark.parametrize(
    ("name", "spec"),
    [("x", {"sdtype": "ssn"}), ("x", {"sdtype": "phone_number"}), ("homePhone", None)],
)
def test_identifiers_stored_as_numbers_are_found(name, spec):
    check = reuse([123456789, 223456789], [5.0, 123456789.0], name, spec)
    assert (check.status, list(check.rows)) == ("fail", [1])


@pytest.mark.parametrize("name", ["token", "user_id"])
def test_unique_text_is_found_without_metadata(name):
    check = reuse(tokens(1), tokens(1)[:2] + tokens(2), name)
    assert (check.status, check.failed_rows) == ("fail", 2)


@pytest.mark.parametrize(
    "keys",
    [
        list(range(1, 201)),
        [f"C{number:07}" for number in range(0, 2000, 10)],
        [f"INV-{2020 + number % 4}-{number}" for number in range(200)],
        [first + second + "X" for first in "ABCDEFGH" for second in "ABCDEFGH"],
    ],
)
def test_serial_and_short_keys_are_no_leak(keys):
    assert reuse(keys, keys, "id") is None


def test_an_amount_with_a_personal_name_is_no_identifier():
    assert reuse([0.5, 20.0, 3e6], [0.5, 20.0], "phone") is None


def test_first_names_may_recur_as_often_as_in_fresh_data():
    def names(seed):
        return [f"Name{n}" for n in np.random.default_rng(seed).integers(0, 900, 400)]

    spec = {"sdtype": "first_name"}
    fresh = reuse(names(1), names(2), spec=spec)
    assert fresh.status == "pass"
    assert fresh.failed_rows > 100
    assert reuse(names(1), names(1), spec=spec).status == "fail"


def test_a_column_can_be_declared_not_personal_or_waived():
    assert reuse(emails(0), emails(0), spec={"sdtype": "email", "pii": False}) is None
    assert reuse(emails(0), emails(0), ignore="column:IdentifierReuse").waived


def test_text_that_mostly_repeats_identifies_nobody():
    notes = ["all is well", "call back later"] * 50
    assert reuse(notes, notes, spec={"sdtype": "text"}).status == "not_applicable"
