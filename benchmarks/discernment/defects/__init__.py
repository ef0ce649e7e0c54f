"""The ways in which generators go wrong. To add one, write a function in one of these modules:

    @defect(must_fail=True)
    def emptied_column(halves, rng):
        column = pick(rng, halves.varied)
        return changed(halves, column, np.nan, "every value is missing")

What it picks from is its precondition: with nothing to pick, the table does not suit it. Choose
that so that anyone who looked would call the data damaged, and never by what synthcheck finds.
"""

from importlib import import_module

from benchmarks.discernment.defects.planting import DEFECTS

MODULES = (
    "collapse",
    "rows",
    "groups",
    "numbers",
    "categories",
    "missing",
    "pairs",
    "interactions",
    "forms",
    "identifiers",
    "utility",
    "sequences",
    "rules",
)


def catalogue():
    """Give every defect by its name."""
    for module in MODULES:
        import_module(f"{__name__}.{module}")
    return DEFECTS
