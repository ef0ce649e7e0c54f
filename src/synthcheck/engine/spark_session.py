"""Starting Spark, and turning its failures into our errors."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from synthcheck.errors import InputError
from synthcheck.sources.spark.frames import unless_spark_died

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

    A local Spark gets `budget` as its heap, since the default gigabyte is too little for its tasks.
    """
    try:
        from pyspark import SparkContext
        from pyspark.sql import SparkSession
    except ImportError:
        raise InputError(
            "Spark needs PySpark. Install synthcheck with its extra: pip install '.[spark]'."
        ) from None
    java_home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=str(Path(java_home, "bin")) if java_home else None):
        raise InputError(
            "Spark needs Java 17 or later. Install it, or set JAVA_HOME to where it is."
        )
    was_running = SparkContext._active_spark_context is not None
    builder = SparkSession.builder
    users_python = os.environ.get("PYSPARK_PYTHON")
    if not was_running:
        builder = (
            builder.master(master)
            .appName("synthcheck")
            .config(map={"spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"})
        )
        if master.startswith("local"):  # Its workers need the Python that has synthcheck.
            os.environ["PYSPARK_PYTHON"] = users_python or sys.executable
            builder = builder.config("spark.driver.memory", f"{max(budget >> 20, 1024)}m")
    try:
        base = builder.getOrCreate()
    except Exception as error:  # Py4J and PySpark share no root class.
        raise InputError(
            f"Spark did not start with the master {master!r} ({type(error).__name__}). "
            "Check it, and that Java is 17 or later."
        ) from None
    finally:
        if users_python is None:
            os.environ.pop("PYSPARK_PYTHON", None)
    try:
        session = base.newSession()
        for name, value in SETTINGS.items():
            session.conf.set(name, value)
        yield session
    finally:
        if not was_running:
            unless_spark_died(base.stop)


@contextmanager
def failures_explained() -> Iterator[None]:
    """Replace Spark's error, which may quote rows, by ours."""
    from py4j.protocol import Py4JError, Py4JNetworkError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:
        try:
            text = str(error)  # This calls the JVM, which may have died.
        except (Py4JError, ConnectionError):
            text = ""
        disconnected = not text or isinstance(error, Py4JNetworkError | ConnectionError)
        if disconnected or "OutOfMemory" in text:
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
