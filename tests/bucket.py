"""A server like S3 on loopback, and an environment in which no client asks any other."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from unittest import mock

import pytest
from pyarrow import fs

KEY, SECRET, REGION = "dummy-key", "dummy/secret", "us-east-1"


class Bucket:
    def __init__(self, endpoint):
        self.endpoint = endpoint
        self._client = fs.S3FileSystem(
            access_key=KEY,
            secret_key=SECRET,
            region=REGION,
            endpoint_override=endpoint,
            allow_bucket_creation=True,
        )
        self._client.create_dir("tests")

    def upload(self, folder):
        """Copy a folder's files, with no markers for folders, and give the copy's URL."""
        for file in filter(os.path.isfile, folder.rglob("*")):
            key = f"tests/{file.relative_to(folder.parent).as_posix()}"
            with self._client.open_output_stream(key, compression=None) as out:
                out.write(file.read_bytes())
        return f"s3://tests/{folder.name}"


@contextmanager
def serving_bucket():
    pytest.importorskip("moto", reason="needs moto, from the extra test")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    endpoint = f"http://127.0.0.1:{port}"
    settings = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    settings |= {
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ALLOW_HTTP": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    start = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with mock.patch.dict(os.environ, settings, clear=True), subprocess.Popen(start, **quiet) as run:
        try:
            while not _listens(port):
                assert run.poll() is None, "moto's server did not start"
                time.sleep(0.1)
            yield Bucket(endpoint)
        finally:
            run.terminate()


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
