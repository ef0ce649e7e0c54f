import pytest

import synthcheck
from synthcheck.demos.customers import faulty_pair


@pytest.fixture(scope="session")
def faulty():
    """The result of the demo, which has a finding in every area."""
    real, synthetic = faulty_pair()
    return synthcheck.evaluate({"customers": real}, {"customers": synthetic})


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A working folder with real.csv, a faulty bad.csv, and good.csv, which passes."""
    real, synthetic = faulty_pair()
    columns = ["plan", "region", "auto_renew"]
    real.select(*columns, "age").head(400).write_csv(tmp_path / "real.csv")
    real.select(*columns, "age").tail(400).write_csv(tmp_path / "good.csv")
    synthetic.select(*columns, "age").head(400).write_csv(tmp_path / "bad.csv")
    monkeypatch.chdir(tmp_path)
    return tmp_path
