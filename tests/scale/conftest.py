"""One real Spark for all tests: two executor processes, and a Connect server on loopback."""

import shutil
import socket
import sys

import pytest

MASTER = "local-cluster[2,1,1024]"
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="session")
def spark():
    """A classic session."""
    sql = pytest.importorskip("pyspark.sql", reason="PySpark is not installed")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.locality.wait": "0",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.session.timeZone": "+05:30",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        session = sql.SparkSession.builder.master(MASTER).config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def connect_address(spark):
    return f"sc://127.0.0.1:{spark.conf.get('spark.connect.grpc.binding.port')}"


@pytest.fixture(scope="session")
def connect(connect_address):
    """A Connect session."""
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession.builder.remote(connect_address).create()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def on_spark(spark, tmp_path_factory):
    """Make a Spark frame of two partitions from a Polars one."""

    def convert(frame, session=spark):
        folder = tmp_path_factory.mktemp("table")
        plain = frame.rename({name: f"c{number}" for number, name in enumerate(frame.columns)})
        for number, part in enumerate(plain.iter_slices(frame.height // 2 + 1)):
            part.write_parquet(folder / f"part-{number}.parquet")
        return session.read.parquet(str(folder)).toDF(*frame.columns)

    return convert
