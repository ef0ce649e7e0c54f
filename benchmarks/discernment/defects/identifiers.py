"""Real identifiers in rows that are otherwise fresh."""

import uuid

from benchmarks.discernment.defects.planting import Planted, defect
from benchmarks.discernment.derived import SYLLABLES, note


def contact(halves, rng):
    """A unique email address, under a name that does not say so."""
    numbers = rng.permutation(len(halves.both))
    return [f"{''.join(rng.choice(SYLLABLES, 3))}{number}@example.org" for number in numbers]


def email(halves, rng):
    """An email address, or in six rows of ten `unknown`."""
    return [address if rng.random() < 0.4 else "unknown" for address in contact(halves, rng)]


def ssn(halves, rng):
    """A random number of nine digits."""
    return rng.integers(10**8, 10**9, len(halves.both))


def token(halves, rng):
    """A random UUID."""
    return [str(uuid.UUID(bytes=rng.bytes(16))) for _ in range(len(halves.both))]


def _reused(halves, rng, column, rows=None):
    """Give so many fresh rows, or all, the value of a real row."""
    table = halves.fresh.copy()
    values = halves.real[column].sample(rows or len(halves.real), random_state=rng).to_numpy()
    table.loc[rng.choice(len(table), len(values), replace=False), column] = values

    def fits(finding):
        return finding.area == "privacy" and column in finding.columns

    return Planted(table, [column], f"{len(values)} rows hold a real value", fits)


@defect(must_fail=True, adding=contact)
def all_emails_reused(halves, rng):
    return _reused(halves, rng, "contact")


@defect(must_fail=True, adding=contact)
def three_emails_reused(halves, rng):
    return _reused(halves, rng, "contact", 3)


@defect(must_fail=True, adding=email)
def emails_reused_among_placeholders(halves, rng):
    return _reused(halves, rng, "email")


@defect(must_fail=True, adding=ssn)
def ten_ssns_reused(halves, rng):
    return _reused(halves, rng, "ssn", 10)


@defect(must_fail=True, adding=token)
def five_long_ids_reused(halves, rng):
    return _reused(halves, rng, "token", 5)


@defect(must_fail=True, adding=note)
def free_text_reused(halves, rng):
    return _reused(halves, rng, "note", len(halves.real) // 20)
