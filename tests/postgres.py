"""A real PostgreSQL server on loopback, which lasts as long as a `with` block."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

PASSWORD = "correct-horse-77"


def programs():
    """Give the folder of PostgreSQL's server programs, or None if they are not installed."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return found and Path(found).resolve().parent


@contextmanager
def server():
    """Start a server, and yield its URL without a database's name."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if user:
            shutil.chown(folder, user)
        run = partial(subprocess.run, user=user, cwd=folder, check=True, capture_output=True)
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        login = "--username=tester", "--pwfile=password", "--auth=scram-sha-256"
        run([programs() / "initdb", "data", *login, "--encoding=UTF8", "--locale=C", "--no-sync"])
        control = [programs() / "pg_ctl", "--pgdata=data", "--log=log", "--wait"]
        run([*control, "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "start"])
        try:
            yield f"postgresql://tester:{PASSWORD}@127.0.0.1:{port}"
        finally:
            run([*control, "--mode=immediate", "stop"])


def new_database(url, name):
    """Make an empty database on a server, and give its URL."""
    import psycopg

    with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
        connection.execute(f'CREATE DATABASE "{name}"')
    return f"{url}/{name}"
