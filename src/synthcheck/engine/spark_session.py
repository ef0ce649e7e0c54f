"""Starting Spark, reading files with it, and putting its failures into words."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.errors import InputError
from synthcheck.sources.formats.footers import TOTAL
from synthcheck.sources.lazy import ScanTable, SparkTable

SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.caseSensitive": "true",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.int96RebaseModeInRead": "CORRECTED",
}


@contextmanager
def start_session(master: str, budget: int) -> Iterator[Any]:
    """Give a session with our settings. A Spark that was running before is left running.

    A local one gets the `budget` as its heap, since all its tasks share the default gigabyte.
    """
    try:
        from pyspark import SparkContext
        from pyspark.sql import SparkSession
    except ImportError:
        raise InputError(
            "Spark needs PySpark. Install synthcheck with its extra: pip install '.[spark]'."
        ) from None
    if not shutil.which(
        "java",
        path=str(Path(os.environ["JAVA_HOME"], "bin")) if os.environ.get("JAVA_HOME") else None,
    ):
        raise InputError(
            "Spark needs Java 17 or later. Install it, or set JAVA_HOME to where it is."
        )
    was_running = SparkContext._active_spark_context is not None
    builder = SparkSession.builder
    chosen = os.environ.get("PYSPARK_PYTHON")
    if not was_running:
        builder = (
            builder.master(master)
            .appName("synthcheck")
            .config(map={"spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"})
        )
        if master.startswith("local"):  # Its workers need the Python that has synthcheck.
            os.environ["PYSPARK_PYTHON"] = chosen or sys.executable
            builder = builder.config("spark.driver.memory", f"{max(budget >> 20, 1024)}m")
    try:
        base = builder.getOrCreate()
    except Exception as error:  # Py4J and PySpark share no root class.
        raise InputError(
            f"Spark did not start with the master {master!r} ({type(error).__name__}). "
            "Check it, and that Java is 17 or later."
        ) from None
    finally:
        if chosen is None:
            os.environ.pop("PYSPARK_PYTHON", None)
    try:
        session = base.newSession()
        for name, value in SETTINGS.items():
            session.conf.set(name, value)
        yield session
    finally:
        if not was_running:
            _unless_gone(base.stop)


def _unless_gone(tidy: Callable[[], object]) -> None:
    """Tidy up. If Spark has died, the run has already said so."""
    from py4j.protocol import Py4JError

    with suppress(ConnectionError, Py4JError):
        tidy()


@contextmanager
def read_files(session: Any, table: ScanTable) -> Iterator[SparkTable]:
    """Read Parquet or plain CSV with Spark, into the types that the local readers would give."""
    dtypes = [
        pl.String() if dtype in (pl.Categorical, pl.Enum) else dtype for dtype in table.empty.dtypes
    ]
    paths = [re.sub(r"([\[\]{}*?\\])", r"\\\1", str(path.resolve())) for path, _ in table.files]
    separators = {scan.plain_csv for _, scan in table.files}
    if table.is_parquet:
        reader = session.read.option("mergeSchema", "true")
        if len(table.names) > len(table.files[0][1].names if table.files else table.names):
            reader = reader.option("basePath", _base(table))
        frame = reader.parquet(*paths or [str(table.url)])
        frame = frame.select(*(f"`{str(name).replace('`', '``')}`" for name in table.names))
        yield SparkTable(frame, table.names, table.label, False, dtypes)
    elif (
        len(separators) == 1
        and None not in separators
        and all(s.names == table.scan.names for _, s in table.files)
    ):
        schema = ", ".join(f"c{position} string" for position in range(len(table.names)))
        options = {"header": True, "multiLine": True, "escape": '"', "mode": "FAILFAST"}
        frame = session.read.csv(paths, schema, sep=separators.pop(), **options)
        frame = frame.persist()  # So that it is parsed once.
        try:
            _refuse_footer(frame, table.label)
            yield SparkTable(frame, table.names, table.label, True, dtypes)
        finally:
            _unless_gone(frame.unpersist)
    else:
        raise InputError(
            f"Spark reads Parquet, and UTF-8 CSV with its header on the first line. Convert "
            f"{table.label} to one of those, or run without Spark."
        )


def _refuse_footer(frame: Any, label: str) -> None:
    """The local reader drops totals and empty rows at the end, which Spark would take for data."""
    for row in frame.tail(1):
        cells = [cell.strip() for cell in row if cell and cell.strip()]
        if len(cells) < len(row) and (not cells or TOTAL.fullmatch(cells[0])):
            raise InputError(
                f"The last row of {label} looks empty or like a total. "
                "Remove it, or run without Spark."
            )


def _base(table: ScanTable) -> str:
    """Give the folder above the Hive partitions."""
    return str(
        next(folder for folder in table.files[0][0].resolve().parents if "=" not in folder.name)
    )


@contextmanager
def failures_explained() -> Iterator[None]:
    """Replace Spark's error, which may quote rows, by ours."""
    from py4j.protocol import Py4JError, Py4JNetworkError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:
        try:
            text = str(error)  # It asks Spark, which may be gone.
        except (Py4JError, ConnectionError):
            text = ""
        if (
            not text
            or isinstance(error, Py4JNetworkError | ConnectionError)
            or "OutOfMemory" in text
        ):
            raise InputError(
                "Spark stopped, most likely for lack of memory. Give a local one a larger "
                "--memory, and a cluster a larger spark.executor.memory."
            ) from None
        if ours := re.search(r"synthcheck\.errors\.\w+: (.*)", text):
            raise InputError(ours[1]) from None
        if "No module named" in text:
            raise InputError(
                "Spark's executors lack synthcheck. "
                "Install it in the Python that PYSPARK_PYTHON names."
            ) from None
        causes = dict.fromkeys(re.findall(r"\[([A-Z_]{8,}[A-Z_.]*)\]|\b(\w+Error):", text))
        named = ", ".join(a or b for a, b in list(causes)[:3]) or type(error).__name__
        raise InputError(
            f"The Spark job failed ({named}). Spark's own logs have the details."
        ) from None
