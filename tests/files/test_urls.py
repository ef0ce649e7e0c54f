"""A URL gets the same readers, partitions and messages as a path, and shows no secret."""

import base64
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import polars as pl
import pytest
from bucket import KEY, SECRET, serving_bucket
from files.saving import FORMATS, is_perfect, judged, opened, outcome, people, save, written
from support import SHARED, command, needs_shared

from synthcheck.errors import InputError

pytestmark = pytest.mark.xdist_group("bucket")


@pytest.fixture(scope="module")
def bucket():
    with serving_bucket() as served:
        yield served


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Serve the test's folder to whoever has the password or the signature."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            login = f"Basic {base64.b64encode(b'me:hush/hush').decode()}"
            if self.headers["Authorization"] != login and not self.path.endswith("?sig=hush"):
                self.send_error(403)
            elif "short" in self.path:
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\na,b\n1,x\n")
            else:
                super().do_GET()

        def do_HEAD(self):
            self.send_error(403)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def seen(root, name):
    """Give the tables and notes of an input, or its error, wherever its root is."""
    try:
        tables, notes = opened(f"{root}/{name}")
    except InputError as error:
        return str(error).replace(str(root), "")
    rows = {table: (frame.columns, frame.rows()) for table, frame in tables.items()}
    return rows, [note.replace(str(root), "") for note in notes]


def test_every_format(tmp_path, bucket, site):
    names = [save(people(), tmp_path / f"t é{suffix}").name for suffix in FORMATS]
    names.append(written(tmp_path / "odd.csv", "Report\n\na;b\n1,5;x\n2,5;y\n").name)
    url = bucket.upload(tmp_path)
    for name in names:
        expected = seen(tmp_path, name)
        assert not isinstance(expected, str)
        assert seen(url, name) == expected
        assert seen(f"http://me:hush/hush@{site}", name)[0] == expected[0]


def test_folders_globs_and_partitions(tmp_path, bucket):
    frame = people().with_columns(town=pl.format("São {}/%", pl.col("age") % 2)).to_pandas()
    frame.to_parquet(tmp_path / "people", partition_cols=["town", "active"])
    (tmp_path / "people" / "_temporary").mkdir()
    save(people(3), tmp_path / "people" / "_temporary" / "part-0.parquet")
    (tmp_path / "more").mkdir()
    for part in (1, 2):
        save(people(part), tmp_path / "more" / f"week{part}.csv.gz")
    url = bucket.upload(tmp_path)
    for name in ("", "people", "people/", "people/**/*.parquet", "more", "more/week?.csv.gz"):
        expected = seen(tmp_path, name)
        assert not isinstance(expected, str)
        assert seen(url, name) == expected
    assert is_perfect(judged(frame, f"{url}/people", memory="20KB"))


def test_messages(tmp_path, bucket):
    written(tmp_path / "empty.csv", "")
    written(tmp_path / "ragged.csv", "a,b\n1,x\n2\n3,y\n")
    written(tmp_path / "cut.parquet", save(people(), tmp_path / "t.parquet").read_bytes()[:-20])
    (tmp_path / "hudi" / ".hoodie").mkdir(parents=True)
    written(tmp_path / "hudi" / ".hoodie" / "hoodie.properties", "x")
    url = bucket.upload(tmp_path)
    for name in ("empty.csv", "ragged.csv", "cut.parquet", "none.parquet", "no/*.csv", "hudi"):
        expected = seen(tmp_path, name)
        assert isinstance(expected, str)
        assert seen(url, name) == expected
    assert seen("s3://no-such-bucket", "t.csv") == "/t.csv does not exist. Check the path."


def test_delta_table(tmp_path, bucket):
    deltalake = pytest.importorskip("deltalake", reason="needs the extra sql")
    people(80).write_delta(tmp_path / "t", delta_write_options={"partition_by": ["active"]})
    deltalake.DeltaTable(tmp_path / "t").delete("id > 60")
    assert is_perfect(judged(people(), bucket.upload(tmp_path) + "/t"))


def test_no_output_shows_a_secret(tmp_path, bucket, site):
    real = save(people(), tmp_path / "t.parquet")
    keyed = bucket.upload(tmp_path).replace("//", f"//{KEY}:{SECRET}@") + "/t.parquet"
    urls = [keyed, f"http://me:hush/hush@{site}/t.parquet", f"http://{site}/t.parquet?sig=hush"]
    outputs = {form: tmp_path / f"out.{form}" for form in ("json", "html", "junit")}
    flags = [word for form, path in outputs.items() for word in (f"--{form}", path)]
    for sides in ([real, *urls[:2]], [urls[0], urls[2]], [urls[1], real]):
        run = command("evaluate", *sides, "--only", "validity", *flags)
        assert run.status == 0
        for text in (run.out, run.err, *(path.read_text("utf-8") for path in outputs.values())):
            assert "hush" not in text
            assert SECRET not in text


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("http://me:hush@{}/t.csv", "access was denied"),
        ("http://{}/t.csv?sig=hush", "does not exist"),
        ("http://{}/short.csv?sig=hush", "the download broke off"),
        ("nothing://me:hush@{}/t.csv", "its scheme or its options are not known"),
    ],
)
def test_errors_name_the_cause_and_no_secret(site, url, problem):
    with pytest.raises(InputError, match=problem) as error:
        judged(people(), url.format(site))
    assert "hush" not in str(error.value)


def test_a_store_that_denies_access(bucket, site, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{site}")
    with pytest.raises(InputError, match=r"s3://tests/t\.parquet: access was denied"):
        judged(people(), "s3://tests/t.parquet")


def test_file_url(tmp_path):
    path = save(people(), tmp_path / "t é.tsv")
    assert is_perfect(judged(people(), path.as_uri()))


@needs_shared
def test_flights_from_csv_delta_and_a_bucket(tmp_path, bucket):
    pytest.importorskip("deltalake", reason="needs the extra sql")
    data, sides = SHARED / "data" / "nycflights13", ("real", "synthetic")
    for side in sides:
        for file in (data / side).iterdir():
            frame = pl.read_csv(file, null_values="NA", infer_schema_length=None)
            frame.write_delta(tmp_path / side / file.name.partition(".")[0])
    csv, *others = (
        outcome(judged(*(f"{root}/{side}" for side in sides), data / "metadata.json"))
        for root in (data, tmp_path, bucket.upload(data))
    )
    assert others == [csv, csv]
