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


def numbers(seed, rows, digits=9):
    return np.random.default_rng(seed).integers(10 ** (digits - 1), 10**digits, rows).tolist()


def reuse_in_files(folder, name, real, synthetic, suffix=".csv", **options):
    paths = [folder / f"{side}{suffix}" for side in ("real", "synthetic")]
    for path, cells in zip(paths, (real, synthetic), strict=True):
        table = pl.DataFrame({name: cells})
        table.write_csv(path) if suffix == ".csv" else table.write_parquet(path)
    return check_of(evaluate(*paths, only="privacy", **options), "IdentifierReuse", name)


@pytest.mark.parametrize("memory", [None, "16KB"])
@pytest.mark.parametrize("unknown", [900, 1700])
def test_addresses_behind_a_run_of_placeholders_are_found(tmp_path, unknown, memory):
    addresses = emails(0, 2000 - unknown)
    real = ["unknown"] * unknown + addresses
    check = reuse_in_files(tmp_path, "email", real, addresses, memory=memory)
    assert (check.status, check.failed_rows) == ("fail", len(addresses))


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("filler", [0, -1, 99, -999, 9999999999, 1234567890])
def test_a_placeholder_is_no_phone_number(tmp_path, filler, suffix):
    real, fresh = ([filler] * 100 + numbers(seed, 400, 10) for seed in (1, 2))
    check = reuse_in_files(tmp_path, "phone", real, fresh, suffix)
    assert (check.status, check.failed_rows) == ("pass", 0)
    check = reuse_in_files(tmp_path, "phone", real, fresh + real[-2:], suffix)
    assert (check.status, list(check.rows)) == ("fail", [500, 501])


@pytest.mark.parametrize("filler", ["(999) 999-9999", "+1 000 000 0000", "123-456-7890", "0"])
def test_a_written_placeholder_is_no_phone_number(filler):
    real, fresh = ([filler] * 50 + [f"+{n}" for n in numbers(s, 200, 11)] for s in (1, 2))
    assert reuse(real, fresh, "phone").failed_rows == 0


def test_a_placeholder_does_not_hide_phones_that_are_declared_numerical():
    real = [0] * 50 + numbers(1, 200, 10)
    assert reuse(real, real, "phone", {"sdtype": "numerical"}).failed_rows == 200


@pytest.mark.parametrize(
    "write", [int, lambda n: f"{n // 10**6}-{n // 10**4 % 100:02}-{n % 10**4:04}"]
)
def test_numbers_that_meet_by_chance_pass_and_more_fail(write):
    real, fresh = (list(map(write, numbers(seed, 100_000))) for seed in (1, 2))
    check = reuse(real, fresh, "ssn")
    assert (check.status, check.failed_rows > 3) == ("pass", True)
    assert reuse(real, fresh + real[:100], "ssn").status == "fail"


def test_the_form_gives_the_chance_where_no_real_number_repeats():
    real, fresh = ([f"+1 555 {n}" for n in numbers(seed, 10_000, 7)] for seed in (1, 2))
    check = reuse(sorted(set(real)), fresh, "phone")
    assert (check.status, check.failed_rows > 3) == ("pass", True)
    assert "at random" in check.message


@pytest.mark.parametrize("rows_per_person", [1, 4])
@pytest.mark.parametrize("real", [numbers(1, 1000), list(range(123_450_000, 123_451_000))])
def test_a_few_real_numbers_among_a_thousand_fail(real, rows_per_person):
    check = reuse(real * rows_per_person + real[:4], numbers(2, 997) + real[-3:], "ssn")
    assert (check.status, check.failed_rows) == ("fail", 3)


@pytest.mark.parametrize(
    ("sdtype", "stem", "status"),
    [("first_name", "Al", "pass"), ("prefix", "Dr", "pass"), ("name", "Augusta King", "warn")],
)
def test_one_shared_name_is_no_failure(sdtype, stem, status):
    names = [f"{stem}{first}{second}" for first in "abcdefgh" for second in "abcdefgh"]
    assert reuse(names[:32], names[31:], spec={"sdtype": sdtype}).status == status
    assert reuse(names[:32], names[:32], spec={"sdtype": sdtype}).status == "fail"


def test_homes_that_real_rows_share_are_still_real():
    def homes(seed):
        return [f"{n} Mill Lane" for n in np.random.default_rng(seed).integers(1, 900, 400)]

    check = reuse(homes(1), homes(2), "address")
    assert check.status == "fail"
    assert "need not mean that rows were copied" in check.message


def test_real_repeats_give_the_chance_where_few_of_the_possible_numbers_are_in_use():
    def phones(seed):
        areas = np.random.default_rng(seed + 9).choice(np.arange(201, 999, 20), 100_000)
        return areas * 10**7 + numbers(seed, 100_000, 7)

    check = reuse(phones(1), phones(2), "phone")
    assert (check.status, check.failed_rows > 15) == ("pass", True)
