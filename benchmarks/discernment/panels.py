"""Real panels split into random halves of their people, as one table or as parents and children."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.discernment import tables
from benchmarks.discernment.halves import generator

# The tables that follow at least 100 people, firms or places, with the columns for who and when.
PANELS = {
    "AER/Municipalities": ("municipality", "year"),
    "AER/PSID7682": ("id", "year"),
    "Ecdat/LaborSupply": ("id", "year"),
    "Ecdat/Males": ("nr", "year"),
    "Ecdat/PatentsHGH": ("obsno", "year"),
    "Ecdat/SumHes": ("country", "year"),
    "wooldridge/airfare": ("id", "year"),
    "wooldridge/big9salary": ("id", "year"),
    "wooldridge/countymurders": ("countyid", "year"),
    "wooldridge/jtrain": ("fcode", "year"),
    "wooldridge/mathpnl": ("distid", "year"),
    "wooldridge/school93_98": ("schid", "year"),
    "wooldridge/wagepan": ("nr", "year"),
}


@dataclass(frozen=True)
class Panel:
    """The rows of two halves of the people. Each side is a frame, or `people` and `visits`."""

    real: pd.DataFrame | dict
    fresh: pd.DataFrame | dict
    key: str
    time: str

    @cached_property
    def others(self):
        """The columns that are nearly always filled, but for the key and the time."""
        filled = self.real.columns[self.real.notna().mean() >= 0.9]
        return [c for c in filled if c not in (self.key, self.time) and self.real[c].nunique() > 1]

    @cached_property
    def constants(self):
        """The columns that never change within a person."""
        people = pd.concat([self.real, self.fresh]).groupby(self.key, observed=True)
        return [c for c in self.others if people[c].nunique(dropna=False).max() == 1]

    @cached_property
    def measures(self):
        """The numbers of 20 values or more that change within a person."""
        numbers = self.real[self.others].select_dtypes("number")
        return [c for c in numbers if c not in self.constants and numbers[c].nunique() >= 20]

    def previous(self, column):
        """Give each real row's value at its person's time before."""
        return self.real.groupby(self.key, observed=True)[column].shift()


def split_people(name, seed, most_columns=None):
    """Split a panel's people into random halves, keeping a random choice of its other columns."""
    (key, time), table, rng = PANELS[name], tables.load(name), generator(name, seed)
    others = rng.permutation(table.columns.drop([key, time]))[:most_columns]
    table = table.loc[:, table.columns.isin([key, time, *others])].sort_values([key, time])
    people = rng.permutation(table[key].unique())
    is_real = table[key].isin(people[: len(people) // 2])
    sides = (table[rows].reset_index(drop=True) for rows in (is_real, ~is_real))
    return Panel(*sides, key, time)


def as_database(panel, rng):
    """Move the constant columns to a table of people, and add the columns that tie it to visits.

    Each person joins on a day of their own, drops out at a random time, and has the count and the
    total amount of their visits.
    """

    def normalised(table):
        table = table.rename(columns={panel.key: "person_id"})
        people = table.groupby("person_id", observed=True)
        start = pd.Timestamp("2015-01-01")
        joined = start + pd.to_timedelta(rng.integers(2000, size=people.ngroups), unit="D")
        stays = rng.integers(1, people.size() + 1)
        person, step = people.ngroup().to_numpy(), people.cumcount().to_numpy()
        days = pd.to_timedelta(step * 90 + rng.integers(90, size=len(table)), unit="D")
        visits = table.drop(columns=[panel.time, *panel.constants]).assign(
            seen_on=joined[person] + days, amount=np.round(rng.lognormal(4, 1, len(table)), 2)
        )[step < stays[person]]
        total = visits.groupby("person_id", observed=True)["amount"].sum().round(2)
        parents = (
            people[panel.constants].first() if panel.constants else people.size().to_frame()[[]]
        )
        parents = parents.assign(joined_on=joined, visit_count=stays, total_amount=total)
        return {"people": parents.reset_index(), "visits": visits.reset_index(drop=True)}

    real, fresh = normalised(panel.real), normalised(panel.fresh)
    return replace(panel, real=real, fresh=fresh, key="person_id", time="seen_on")
