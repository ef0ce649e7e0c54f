import itertools

import postgres
import pytest
import stores

NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def server():
    if not postgres.programs():
        pytest.skip("PostgreSQL's server is not installed")
    with postgres.server() as url:
        yield url


@pytest.fixture
def store(request, tmp_path):
    """Give a function that puts tables into a new database of a kind, and gives its address."""

    def put(kind, tables=None, keys=None):
        name = f"store{next(NUMBERS)}"
        if kind == "postgresql":
            place = postgres.new_database(request.getfixturevalue("server"), name)
        else:
            place = tmp_path / (name if kind == "csv" else f"{name}.{kind}")
        return getattr(stores, f"to_{kind}")(place, tables or {}, keys)

    return put


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def kind(request):
    return request.param
