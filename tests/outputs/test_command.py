"""The command as a whole: exit statuses, streams, files and interrupts."""

import json
import os
import pty
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import command, process

import synthcheck

COMMAND = [sys.executable, "-m", "synthcheck"]


def evaluate(*arguments):
    return command("evaluate", "real.csv", *arguments)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["good.csv"], 0),
        (["bad.csv"], 1),
        (["good.csv", "bad.csv"], 1),
        (["good.csv", "--fail-under", "quality=1"], 1),
        (["bad.csv", "--only", "validity", "--fail-under", "validity=0.9"], 0),
        (["bad.csv", "--only", "validity", "--ignore", "plan", "--ignore", "age"], 0),
        (["bad.csv", "--only", "validity", "--ignore", "plan"], 1),
        (["bad.csv", "--only", "quality"], 0),
    ],
)
def test_the_status_the_json_and_junit_agree(files, arguments, status):
    run = evaluate(*arguments, "--json", "-", "--junit", "out.xml")
    content = json.loads(run.out)
    results = content if isinstance(content, list) else [content]
    root = ElementTree.parse("out.xml").getroot()
    assert (run.status, run.err) == (status, "")
    assert all(result["passed"] for result in results) == (status == 0)
    assert bool(root.findall(".//failure")) == (status == 1)
    cases = [(s.get("name"), c.get("classname"), c.get("name")) for s in root for c in s]
    wanted = sum(len(result["checks"]) + len(result["fail_under"]) for result in results)
    assert len(set(cases)) == wanted == int(root.get("tests"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["absent.csv"], "absent.csv"),
        (["good.csv", "good.csv"], "twice"),
        (["good.csv", "--only", "qualty"], "Did you mean 'quality'"),
        (["good.csv", "--fail-under", "quality=90"], "from 0 to 1"),
        (["good.csv", "--ignore", "plans"], "Did you mean 'plan'"),
        (["good.csv", "--metadata", "absent.json"], "absent.json"),
        (["good.csv", "--memory", "lots"], "lots"),
        (["good.csv", "--html", "nowhere/page.html"], "folder that exists"),
        (["good.csv", "--html", "."], "folder that exists"),
        (["good.csv", "--html", "-"], "Name a file"),
        (["good.csv", "--html", "out", "--junit", "./out"], "same path"),
        (["good.csv", "--invalid-rows", "rows.txt"], ".csv or .parquet"),
        (["good.csv", "--invalid-rows", "rows.csv", "--spark", "local"], "on Spark"),
        (["good.csv", "--unheard-of"], "No such option"),
        ([], "Missing argument"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(files, arguments, said):
    before = set(files.iterdir())
    run = evaluate(*arguments)
    assert (run.status, run.out) == (2, "")
    assert said in run.err
    assert 'File "' not in run.err
    assert set(files.iterdir()) == before


@pytest.mark.parametrize("option", ["--json", "--html", "--junit", "--invalid-rows"])
@pytest.mark.parametrize("target", ["real.csv", "bad.csv", "link.csv"])
def test_no_output_replaces_an_input(files, option, target):
    (files / "link.csv").symlink_to("good.csv")
    before = (files / target).read_bytes()
    run = evaluate("g*.csv", "bad.csv", option, target)
    assert (run.status, (files / target).read_bytes()) == (2, before)
    assert "one of the inputs" in run.err


def test_python_guards_its_inputs_too(files):
    with pytest.raises(ValueError, match="one of the inputs"):
        synthcheck.evaluate({"t": "real.csv"}, {"t": files / "good.csv"}, html="good.csv")
    with pytest.raises(ValueError, match="one of the inputs"):
        synthcheck.evaluate("real.csv", "good.csv").to_json("real.csv")


def test_waivers_are_listed(files):
    assert (
        "Waived: plan:CategoryAdherence (1 check)"
        in evaluate("bad.csv", "--ignore", "plan:CategoryAdherence").out
    )


def test_inferred_metadata_can_be_passed_back(files):
    (files / "metadata.json").write_text(command("metadata", "real.csv").out)
    inferred, given = (
        json.loads(evaluate("bad.csv", "--json", "-", *more).out)
        for more in ([], ["--metadata", "metadata.json"])
    )
    assert (given["checks"], given["charts"]) == (inferred["checks"], inferred["charts"])


def test_the_demo_shows_a_fault_in_every_area_and_succeeds(files):
    run = command("demo", "--html", "demo.html")
    assert run.status == 0
    for metric in ("CategoryAdherence", "TVComplement", "OrderRule", "ExactCopies"):
        assert metric in run.out
        assert metric in (files / "demo.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "polars", "rich", "pandas", "jinja2"}),
        (["evaluate", "--help"], {"numpy", "polars", "rich", "pandas", "jinja2"}),
        (["evaluate", "real.csv", "bad.csv"], {"plotly", "jinja2"}),
        (
            ["evaluate", "real.csv", "bad.csv", "--only", "validity,quality,rules,privacy"],
            {"pandas", "plotly", "scipy", "sklearn", "jinja2", "rich"},
        ),
    ],
)
def test_only_the_libraries_in_use_are_loaded(files, arguments, unwanted):
    run = process(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in run.err.splitlines()}
    assert "synthcheck" in loaded
    assert not loaded & unwanted


def test_a_reader_that_leaves_changes_no_status(files):
    read, write = os.pipe()
    os.close(read)
    arguments = [*COMMAND, "evaluate", "real.csv", "good.csv"]
    done = subprocess.run(arguments, stdout=write, stderr=subprocess.PIPE, check=False)
    os.close(write)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_shows_progress_and_an_interrupt_leaves_nothing(files, number):
    os.mkfifo("slow.json")  # The command waits for this pipe, so the signal cannot come too late.
    (files / "page.html").write_text("earlier")
    before = set(files.iterdir())
    ours, theirs = pty.openpty()
    options = ["--metadata", "slow.json", "--html", "page.html", "--invalid-rows", "rows.csv"]
    with subprocess.Popen(
        [*COMMAND, "evaluate", "real.csv", "bad.csv", *options],
        stdout=subprocess.PIPE,
        stderr=theirs,
        env=os.environ | {"TMPDIR": str(files), "TERM": "xterm"},
    ) as child:
        os.close(theirs)
        shown = b""
        while b"Reading" not in shown:
            shown += os.read(ours, 4096)
        with open("slow.json", "w"):
            child.send_signal(number)
        while b"interrupted" not in shown:
            shown += os.read(ours, 4096)
        assert (child.wait(), child.stdout.read()) == (2, b"")
    os.close(ours)
    assert b"Traceback" not in shown
    assert set(files.iterdir()) == before
    assert (files / "page.html").read_text() == "earlier"
