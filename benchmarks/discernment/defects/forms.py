"""Ids, dates and text of the wrong form. Each is planted in a column from `derived`."""

import pandas as pd

from benchmarks.discernment import derived
from benchmarks.discernment.defects.planting import changed, defect, some


@defect(must_fail=True, adding=derived.record_id)
def ids_of_another_form(halves, rng):
    tags = [f"tag-{row + 1}" for row in halves.fresh.index]
    return changed(halves, "record_id", tags, "31000003 becomes tag-1")


@defect(adding=derived.order_id)
def codes_of_another_form(halves, rng):
    codes = [rng.bytes(8).hex() for _ in halves.fresh.index]
    return changed(halves, "order_id", codes, "ORD-004217 becomes 16 hexadecimal digits")


@defect(must_fail=True, adding=derived.order_id)
def duplicate_keys(halves, rng):
    keys = halves.fresh["order_id"]
    repeated = keys.mask(some(rng, keys, 0.05), keys.shift(fill_value=keys.iloc[-1]))
    return changed(halves, "order_id", repeated, "5% repeat another row's key")


@defect(adding=derived.clinic_id)
def shared_ids_made_unique(halves, rng):
    ids = [f"C{row:03}" for row in halves.fresh.index]
    return changed(halves, "clinic_id", ids, "26 shared ids become one for each row")


@defect(must_fail=True, adding=derived.credit_limit)
def lost_steps(halves, rng):
    limits = halves.fresh["credit_limit"]
    noisy = (limits + rng.integers(-25, 25, len(limits))).clip(limits.min(), limits.max())
    return changed(halves, "credit_limit", noisy, "no longer multiples of 50")


@defect(must_fail=True, adding=derived.signup_date)
def dates_with_times(halves, rng):
    dates = halves.fresh["signup_date"]
    times = dates + pd.to_timedelta(rng.integers(86_400, size=len(dates)), unit="s")
    return changed(halves, "signup_date", times.clip(upper=dates.max()), "no longer at midnight")


@defect(adding=derived.call_time)
def lost_times_of_day(halves, rng):
    return changed(halves, "call_time", halves.fresh["call_time"].dt.floor("D"), "all at midnight")


@defect(adding=derived.call_time)
def lost_office_hours(halves, rng):
    days = halves.fresh["call_time"].dt.floor("D")
    times = days + pd.to_timedelta(rng.integers(86_400, size=len(days)), unit="s")
    return changed(halves, "call_time", times, "office hours become any time of day")


@defect(must_fail=True, adding=derived.visit_date)
def impossible_days(halves, rng):
    dates = halves.fresh["visit_date"]
    wrong = dates // 100 * 100 + rng.integers(32, 100, len(dates))
    return changed(halves, "visit_date", dates.mask(some(rng, dates, 0.3), wrong), "days 32 to 99")


@defect(adding=derived.signup_date)
def shifted_dates(halves, rng):
    later = halves.fresh["signup_date"] + pd.Timedelta(days=365)
    return changed(halves, "signup_date", later, "a year later")


@defect(adding=derived.note)
def truncated_text(halves, rng):
    return changed(halves, "note", halves.fresh["note"].str[:20], "cut to 20 characters")


@defect(adding=derived.note)
def repeated_text(halves, rng):
    notes = halves.fresh["note"]
    return changed(halves, "note", rng.choice(notes[:20], len(notes)), "only 20 different notes")
