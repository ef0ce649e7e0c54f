"""Seeded tables for the benchmark, in several shapes and containers."""

import io

import numpy as np
import polars as pl

LEVELS = (2, 3, 5, 8, 12, 25, 60, 200, 1000, 5000)
SYLLABLES = ["são", "ber", "lín", "mün", "chen", "de ", "zü", "rich", "ña", "mar", "kra", "ków"]


def category(random, latent, levels, stem="value"):
    """Draw skewed categories, of which a share follow `latent`, a number from 0 to 1."""
    place = np.where(random.random(len(latent)) < 0.5, latent, random.random(len(latent)))
    names = pl.Series([f"{stem}_{number}" for number in range(levels)])
    return names.gather((place**2 * levels).astype(np.int64))


def mixed(rows, seed, first_key=0, width=1):
    """A key, then `width` times: 10 categories of 2 to 5,000 values, 7 numbers and 2 dates."""
    random = np.random.default_rng(seed)
    columns = {"id": np.arange(first_key, first_key + rows)}
    for block in range(width):
        latent, normal = random.random(rows), random.normal(size=rows)
        for number, levels in enumerate(LEVELS):
            follows = latent if number % 2 else random.random(rows)
            columns[f"category_{block}_{levels}"] = category(random, follows, levels)
        seconds = (latent * 1e8).astype(np.int64).astype("m8[s]")
        start = np.datetime64("2020-01-01", "us")
        drawn = {
            "normal": normal,
            "related": normal + random.normal(0, 0.6, rows),
            "price": np.exp(3 + latent + random.normal(0, 0.5, rows)).round(2),
            "share": random.random(rows),
            "age": (18 + 50 * latent + random.integers(0, 15, rows)).astype(np.int64),
            "count": random.poisson(3, rows),
            "gappy": np.where(random.random(rows) < 0.1, np.nan, random.gamma(2, 10, rows)),
            "created": start + seconds,
            "day": start + random.integers(0, 2000, rows).astype("m8[D]"),
        }
        columns |= {f"{name}_{block}": values for name, values in drawn.items()}
    return pl.DataFrame(columns, nan_to_null=True)


def label(random, rows, levels):
    """Draw accented labels of 3 to 20 bytes, whose shares fall as in Zipf's law."""
    naming = np.random.default_rng(levels)
    names = {}
    while len(names) < levels:
        names["".join(naming.choice(SYLLABLES, naming.integers(1, 6))).strip().title()] = None
    weights = 1 / np.arange(1, levels + 1) ** 1.1
    return pl.Series(list(names)).gather(random.choice(levels, rows, p=weights / weights.sum()))


def untidy(rows, seed):
    """Twenty columns less kind than `mixed`: scattered keys, accents, skew and missing cells."""
    random = np.random.default_rng(seed)
    columns = {"id": random.choice(10**12, rows, replace=False)}
    columns |= {f"label_{n}": label(random, rows, n) for n in (2, 4, 7, 15, 40, 120, 450, 3000)}
    columns["segment"] = pl.select(
        pl.when(pl.Series(random.random(rows) < 0.7))
        .then(columns["label_7"])
        .otherwise(label(random, rows, 7))
    ).to_series()
    size, start = random.lognormal(3, 1.2, rows), np.datetime64("2019-01-01", "us")
    opened = start + random.integers(0, 15 * 10**7, rows).astype("m8[s]")
    columns |= {
        "amount": size.round(2),
        "fee": (size * random.uniform(0.01, 0.05, rows)).round(2),
        "balance": (random.standard_t(3, rows) * 900).round(2),
        "refund": np.where(random.random(rows) < 0.9, 0, random.exponential(40, rows)).round(2),
        "risk": random.beta(2, 9, rows),
        "items": random.geometric(0.3, rows),
        "age": random.triangular(18, 35, 90, rows).astype(np.int64),
        "visits": random.negative_binomial(2, 0.02, rows),
        "opened": opened,
        "closed": opened + random.exponential(10**6, rows).astype("m8[s]"),
    }
    table = pl.DataFrame(columns)
    gappy = table.select("label_4", "label_40", "label_450", "balance", "age", "closed")
    return table.with_columns(c.set(pl.Series(random.random(rows) < 0.03), None) for c in gappy)


def describe(table):
    """Write SDV's metadata for a generated table."""

    def column(name, dtype):
        if name.endswith("id"):
            return {"sdtype": "id"}
        if name.startswith("text_date"):
            return {"sdtype": "datetime", "datetime_format": "%Y-%m-%d %H:%M:%S"}
        if dtype == pl.Datetime:
            return {"sdtype": "datetime"}
        return {"sdtype": "numerical" if dtype.is_numeric() else "categorical"}

    return {"primary_key": "id", "columns": {n: column(n, d) for n, d in table.schema.items()}}


def long_strings(rows, seed):
    random = np.random.default_rng(seed)
    latent, stem = random.random(rows), "a rather long label, as survey answers have " * 3
    columns = {f"answer_{n}": category(random, latent, 4 * n, stem) for n in range(1, 6)}
    keys = pl.Series(random.permutation(rows)).cast(pl.String).str.zfill(36)
    return pl.DataFrame({"id": keys, **columns, "weight": latent})


def many_categories(rows, seed):
    random = np.random.default_rng(seed)
    latent = random.random(rows)
    columns = {f"code_{n}": category(random, latent, n) for n in (30, 2000, 20_000)}
    return pl.DataFrame({"id": np.arange(rows), **columns, "weight": latent})


def mostly_missing(rows, seed):
    random, table = np.random.default_rng(seed), mixed(rows, seed)[:, ::2]
    gaps = (c.set(pl.Series(random.random(rows) < 0.95), None) for c in table.drop("id"))
    return table.with_columns(gaps)


def dates_as_text(rows, seed):
    table = mixed(rows, seed)
    dates = [pl.col("created_0") + pl.duration(hours=pl.col("age_0") * n) for n in range(4)]
    texts = {f"text_date_{n}": d.dt.strftime("%Y-%m-%d %H:%M:%S") for n, d in enumerate(dates)}
    return table.select("id", "category_0_8", **texts)


def star(rows, seed, children=12):
    """A parent table with many child tables."""
    random = np.random.default_rng(seed)
    tables = {"parent": mixed(rows, seed).select("id", "category_0_8", "age_0")}
    for number in range(children):
        child = mixed(3 * rows, seed + 100 + number).select("id", "category_0_5", "price_0")
        tables[f"child_{number}"] = child.with_columns(parent_id=random.integers(0, rows, 3 * rows))
    return tables


def describe_all(tables):
    """Write the metadata of generated tables. A `parent_id` refers to the table `parent`."""
    link = {"parent_table_name": "parent", "parent_primary_key": "id"}
    return {
        "tables": {name: describe(table) for name, table in tables.items()},
        "relationships": [
            link | {"child_table_name": name, "child_foreign_key": "parent_id"}
            for name, table in tables.items()
            if "parent_id" in table.columns
        ],
    }


def as_pandas(table):
    """Give the frame that pandas' CSV reader would, with its dates parsed."""
    import pandas as pd

    text = [name for name, dtype in table.schema.items() if dtype == pl.String]
    frame = table.drop(text).to_pandas()
    if text:
        csv = io.BytesIO(table.select(text).write_csv().encode())
        frame = pd.concat([frame, pd.read_csv(csv, dtype=str, skip_blank_lines=False)], axis=1)
    dates = dict.fromkeys(frame.select_dtypes("datetime"), "datetime64[ns]")
    return frame[table.columns].astype(dates)
