"""Running our functions on Spark's executors, with only the calls that Spark Connect also has."""

import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import polars as pl

from synthcheck import version
from synthcheck.errors import InputError

Records = Iterable[Any]
"""The Arrow record batches of one partition."""
Schema = dict[str, type]
"""Names of columns, each with `int` or `bytes`."""
Rows = Iterable[tuple[Any, ...]]


def map_partitions(frame: Any, work: Callable[[Records], Iterable[Rows]], schema: Schema) -> Any:
    """Give a frame of what `work` makes of each partition. It yields the rows in groups."""
    from pyspark.sql.types import BinaryType, LongType, StructField, StructType

    types = {int: LongType(), bytes: BinaryType()}
    fields = [StructField(name, types[kind]) for name, kind in schema.items()]
    task = partial(_run, _versions(), pickle.dumps(work), schema)
    return frame.mapInArrow(task, StructType(fields))


def _versions() -> str:
    return f"synthcheck {version.__version__} and Polars {pl.__version__}"


def _run(drivers_versions: str, work: bytes, schema: Schema, records: Records) -> Iterator[Any]:
    """Do one task. Other versions may hash keys differently, or fail to unpickle `work`."""
    if _versions() != drivers_versions:
        raise InputError(
            f"Spark's executors have {_versions()}, but this Python has {drivers_versions}. "
            "Install the same versions on both, or equal keys may not be matched."
        )
    try:
        for rows in pickle.loads(work)(records):
            yield from as_arrow(rows, schema).to_batches()
    except InputError as error:  # `failures_explained` finds it by the name of this class.
        raise InputError(str(error)) from None


def as_arrow(rows: Rows, schema: Schema) -> Any:
    """Make an Arrow table of some rows."""
    import pyarrow as pa

    types = {int: pa.int64(), bytes: pa.binary()}
    columns = list(zip(*rows, strict=True)) or [()] * len(schema)
    each = zip(schema.items(), columns, strict=True)
    return pa.table({name: pa.array(cells, types[kind]) for (name, kind), cells in each})


def rows_of(records: Records) -> Iterator[tuple[Any, ...]]:
    """Give the rows of Arrow record batches as tuples."""
    for record in records:
        for row in zip(*record.columns, strict=True):
            yield tuple(cell.as_py() for cell in row)


def collect(frame: Any) -> Iterator[tuple[Any, ...]]:
    """Compute a frame, and give its rows."""
    return rows_of(frame.toArrow().to_batches())


def _spark_errors() -> tuple[type[Exception], ...]:
    from pyspark.errors import PySparkException

    with suppress(ImportError):  # The package with Connect's client alone has no Py4J.
        from py4j.protocol import Py4JError

        return PySparkException, ConnectionError, Py4JError
    return PySparkException, ConnectionError


def unless_spark_died(release: Callable[[], object]) -> None:
    """Release something of Spark's. If Spark has died, the run has already reported that."""
    with suppress(*_spark_errors()):
        release()


@contextmanager
def failures_explained() -> Iterator[None]:
    """Replace Spark's error, which may quote rows, by ours."""
    try:
        yield
    except _spark_errors() as error:
        text = ""
        with suppress(*_spark_errors()):
            text = str(error)  # This calls the JVM, which may have died.
        kind = type(error).__name__
        unanswered = kind == "Py4JError" and "Trace:" not in text  # The JVM died during a call.
        lost = isinstance(error, ConnectionError) or kind == "Py4JNetworkError" or unanswered
        raise InputError(_explanation("" if lost else text, kind)) from None


def _explanation(text: str, kind: str) -> str:
    if ours := re.search(r"synthcheck\.errors\.\w+: (.*)", text):
        return ours[1]
    if not text or "OutOfMemory" in text:
        return (
            "Spark stopped, most likely for lack of memory. Give a local one a larger "
            "--memory, and a cluster a larger spark.executor.memory."
        )
    if "No module named" in text:
        return (
            "Spark's executors lack synthcheck, or have another version of it. "
            "Install it in the Python that PYSPARK_PYTHON names."
        )
    if re.search(r"RETRIES_EXCEEDED|StatusCode\.UNAVAILABLE", text):
        return "The Spark Connect server does not answer. Check its address, and that it runs."
    if re.search(r"StatusCode\.(UNAUTHENTICATED|PERMISSION_DENIED)", text):
        return "The Spark Connect server denied access. Check the token."
    if "SESSION_NOT_SAME" in text:
        return "Tables that are matched by key must be frames of one Spark session, or all paths."
    causes = dict.fromkeys(re.findall(r"\[([A-Z_]{8,}[A-Z_.]*)\]|\b(\w+Error):", text))
    named = ", ".join(a or b for a, b in list(causes)[:3]) or kind
    return f"The Spark job failed ({named}). Spark's own logs have the details."
