"""A made-up database, and a constraint of each class that matches its rows by their keys."""

import numpy as np
import pandas as pd


def declare(class_name, **parameters):
    return {"class_name": class_name, "parameters": parameters}


def described(**sdtypes):
    return {"columns": {name: {"sdtype": sdtype} for name, sdtype in sdtypes.items()}}


def tables(seed, rate):
    """Give the database, with each kind of fault in about that share of the rows."""
    random = np.random.default_rng(seed)

    def some(values, others):
        return pd.Series(np.where(random.random(len(values)) < rate, others, values))

    def gappy(values):
        return pd.Series(values).mask(random.random(len(values)) < 0.1)

    person = np.arange(200)
    kind = np.array(["staff", "guest"])[person % 2]
    boss = np.maximum(person - random.integers(1, 9, 200), 0)
    boss[20:23] = 900, 21, 0  # One that has no row, and one that is its own.
    above = {row: up for row, up in enumerate(boss) if row != up}
    root = person.copy()
    for row in person:
        top = row
        while top in above:
            top = above[top]
        root[row] = top
    mentor = boss.copy()
    if rate:
        mentor[[150, 160]] = 160, 150
    people = {
        "id": person,
        "kind": kind,
        "city": gappy(np.array(list("abcde"))[person % 5]),
        "boss": pd.Series(boss).mask(person == 0),
        "mentor": pd.Series(mentor).mask(person == 0),
        "elder": some([above.get(above.get(row), np.nan) for row in person], 3),
        "top": some(root, 3),
    }
    firm = np.arange(1000, 1060)
    owner = 2 * random.integers(0, 100, 300)
    about = np.where(random.random(300) < 0.5, random.choice(firm, 300), owner)
    notes = {
        "about": gappy(some(about, 999)),
        "type": some(
            np.where(about >= 1000, "firms", "people"), random.choice(["people", "x"], 300)
        ),
        "topic": (topic := random.integers(0, 100, 300)),
        "title": some(topic % 7, 0).mask(topic % 9 == 0),
        "tag": gappy(some(random.integers(0, 5, 300), 77)),
    }
    owners = some(owner, owner + 1)
    return {
        "notes": pd.DataFrame(notes),
        "people": pd.DataFrame(people),
        "firms": pd.DataFrame({"id": some(firm, firm - 1000), "tag": some(firm % 6, 78)}),
        "staff": pd.DataFrame(
            {"id": some(person[::2], person[1::2]), "city": gappy(some(people["city"][::2], "a"))}
        ),
        "guests": pd.DataFrame({"id": some(person[1::2], person[::2] + 500)}),
        "cards": pd.DataFrame({"owner": owners}),
    }


METADATA = {
    "tables": {
        "notes": described(about="id", type="categorical", topic="id", title="numerical", tag="id"),
        "people": described(
            id="id",
            kind="categorical",
            city="categorical",
            boss="id",
            mentor="id",
            elder="id",
            top="id",
        )
        | {"primary_key": "id"},
        "firms": described(id="id", tag="id") | {"primary_key": "id"},
        "staff": described(id="id", city="categorical") | {"primary_key": "id"},
        "guests": described(id="id") | {"primary_key": "id"},
        "cards": described(owner="id"),
    },
    "relationships": [
        {
            "parent_table_name": "people",
            "parent_primary_key": "id",
            "child_table_name": "cards",
            "child_foreign_key": "owner",
        }
    ],
}
TREE = {"table_name": "people", "base_column_name": "id", "parent_column_name": "boss"}
ABOUT = {"table_name": "notes", "foreign_key": "about", "parent_table_names": ["people", "firms"]}
TAGS = [{"table_name": name, "foreign_key": "tag"} for name in ("notes", "firms")]
CONSTRAINTS = [
    declare(
        "DenormalizedTable",
        table_name="notes",
        denormalized_primary_key="topic",
        denormalized_column_names=["title"],
    ),
    declare("SelfReferentialHierarchy", **TREE | {"parent_column_name": "mentor"}),
    declare(
        "SelfReferentialHierarchy", **TREE, grandparent_column_name="elder", root_column_name="top"
    ),
    declare(
        "CarryOverColumns",
        common_column_info=[
            {"table_name": name, "key_column_name": "id", "carryover_column_name": "city"}
            for name in ("people", "staff")
        ],
    ),
    declare("ForeignToForeignKey", columns=TAGS, foreign_key_generation="new"),
    declare("ForeignToForeignKey", columns=TAGS, foreign_key_generation="reuse"),
    declare(
        "ForeignToPrimaryKeySubset",
        parent_table_name="people",
        child_table_name="cards",
        child_foreign_key="owner",
        conditional_column_name="kind",
        conditional_values=["staff"],
    ),
    declare(
        "PrimaryToPrimaryKeySubset",
        main_table_name="people",
        conditional_column_name="kind",
        relationships={"staff": ["staff"], "guests": ["guest"]},
    ),
    declare("PolymorphicRelationship", **ABOUT),
    declare("PolymorphicRelationship", **ABOUT, type_column_name="type"),
    declare("ReferenceTable", reference_table_names=["firms", "guests"]),
]
