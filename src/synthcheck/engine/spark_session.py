"""Starting Spark, or connecting to it."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from synthcheck.errors import InputError
from synthcheck.sources.spark.tasks import failures_explained, unless_spark_died

CONNECT = "sc://"
NO_PYSPARK = "Spark needs the extra 'spark': pip install 'synthcheck[spark]'"


def start_session(master: str, budget: int) -> AbstractContextManager[Any]:
    """Give a session on a Spark master, or on the Spark Connect server at an `sc://` address."""
    return _connect(master) if master.startswith(CONNECT) else _classic(master, budget)


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    """Open a session of our own. No message shows the address, which may hold a token.

    PySpark's builder and `stop` are avoided, since they change the caller's default session.
    """
    try:
        from pyspark.errors import PySparkException
        from pyspark.sql.connect.client.retries import DefaultPolicy
        from pyspark.sql.connect.session import SparkSession
    except ImportError:
        raise InputError(NO_PYSPARK) from None
    try:
        session = SparkSession(address)
    except PySparkException, ValueError:
        raise InputError(
            "The Spark Connect address is malformed. Write sc://host:port, "
            "or sc://host:port/;name=value;name=value."
        ) from None
    client = session.client
    # By default, the client tries for ten minutes to reach a server that is not there.
    patient, brief = client.get_retry_policies(), [DefaultPolicy(max_retries=3)]
    with closing(client):
        client.set_retry_policies(brief)
        with failures_explained():
            _ = session.version
        client.set_retry_policies(patient)
        try:
            yield session
        finally:
            client.set_retry_policies(brief)
            unless_spark_died(client.release_session)


@contextmanager
def _classic(master: str, budget: int) -> Iterator[Any]:
    """Start Spark, or use the one that is running, which is then left running.

    A local Spark gets `budget` as its heap, since the default gigabyte is too little for its tasks.
    """
    try:
        from pyspark import SparkContext
        from pyspark.sql import SparkSession
    except ImportError:
        raise InputError(NO_PYSPARK) from None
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
        session = builder.getOrCreate()
    except Exception as error:  # Py4J and PySpark share no root class.
        raise InputError(
            f"Spark did not start with the master {master!r} ({type(error).__name__}). "
            "Check it, and that Java is 17 or later."
        ) from None
    finally:
        if users_python is None:
            os.environ.pop("PYSPARK_PYTHON", None)
    try:
        yield session
    finally:
        if not was_running:
            unless_spark_died(session.stop)
