"""What a job that runs each night relies on: its settings file, its log and stable names."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from support import command

import synthcheck
from synthcheck.errors import InputError
from synthcheck.options import FLAGS

SETTINGS = """
only = ["validity"]
fail-under = { validity = 0.5 }
json = "out.json"

[ignore]
real.plan = "The new plans <b>start</b> in May"
"age:BoundaryAdherence" = "Ages are capped later"
"""


def settings(text):
    Path("job").mkdir(exist_ok=True)
    Path("job/checks.toml").write_text(text, encoding="utf-8-sig")
    return "job/checks.toml"


def evaluate(*arguments):
    return command("evaluate", "real.csv", "bad.csv", *arguments)


def test_a_settings_file_sets_options_and_every_output_gives_the_reasons(files):
    run = evaluate("--config", settings(SETTINGS), "--html", "page.html", "--junit", "cases.xml")
    result = synthcheck.load("job/out.json")
    assert run.status == 0
    assert result.areas == ["validity"]
    assert result.fail_under == {"validity": 0.5}
    assert result.reasons["real.plan"] == "The new plans <b>start</b> in May"
    assert "It sets aside 1 failure" in run.out
    for text in run.out, Path("page.html").read_text(), Path("cases.xml").read_text():
        assert "Ages are capped later" in text
        assert "The new plans" in text
    assert "<b>start" not in Path("page.html").read_text()


def test_a_flag_or_keyword_overrides_the_file(files):
    path = settings("reveal = true\n" + SETTINGS)
    run = evaluate("--config", path, "--json", "-", "--fail-under", "validity=1", "--ignore", "age")
    content = json.loads(run.out)
    assert (run.status, content["waived"], content["revealed"]) == (1, ["age"], True)
    assert not Path("job/out.json").exists()
    assert not synthcheck.evaluate("real.csv", "bad.csv", config=path, reveal=False).revealed


def test_the_file_can_name_the_metadata_and_standard_output(files):
    metadata = synthcheck.infer_metadata("real.csv")
    path = settings('metadata = "m.json"\njson = "-"\nonly = "validity"')
    Path("job/m.json").write_text(json.dumps(metadata))
    assert not any("Assumed" in n for n in json.loads(evaluate("--config", path).out)["notes"])


def test_a_settings_file_is_never_found_unasked_or_overwritten(files):
    Path("synthcheck.toml").write_text(SETTINGS)
    assert evaluate("--only", "validity").status == 1
    assert (
        "one of the inputs"
        in evaluate("--config", "synthcheck.toml", "--html", "synthcheck.toml").err
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('holdot = "h.csv"', "Did you mean 'holdout'?"),
        ('config = "other.toml"', "no option"),
        ("only = validity", "not valid TOML"),
        ('reveal = "false"', "true or false"),
        ("html = 3", "must be text"),
        ('[ignore]\nplan = ""', "needs its reason"),
        ('[ignore]\nplan = "New"\nreveal = true', "Move it above"),
        ('fail_under = "quality=1"\nfail-under = "quality=0"', "twice"),
    ],
)
def test_a_bad_settings_file_is_named_with_its_fault(files, text, words):
    run = evaluate("--config", settings(text))
    assert run.status == 2
    assert words in run.err
    assert "checks.toml" in run.err


@pytest.mark.parametrize("name", sorted(FLAGS.keys() - {"config"}))
def test_every_option_is_a_key(files, name):
    assert f"{name} must be" in evaluate("--config", settings(f"{name} = 1979-05-27")).err


@pytest.mark.parametrize("target", ["/dev/stdout", "/dev/fd/1", "log.txt"])
def test_an_output_to_a_redirected_stream_is_appended_to_the_log(files, target):
    Path("log.txt").write_text("last night\n")
    arguments = ["evaluate", "real.csv", "good.csv", "--only", "validity", "--junit", target]
    with open("log.txt", "a") as log:
        subprocess.run([sys.executable, "-m", "synthcheck", *arguments], stdout=log, check=True)
    text = Path("log.txt").read_text()
    assert text.startswith("last night\n<?xml")
    assert "</testsuites>\nPASSED" in text


def test_the_file_behind_a_lazy_frame_is_no_output(files):
    before, lazy = Path("bad.csv").read_bytes(), pl.scan_csv("bad.csv").head(500)
    with pytest.raises(InputError, match="one of the inputs"):
        synthcheck.evaluate("real.csv", lazy, invalid_rows="bad.csv")
    assert Path("bad.csv").read_bytes() == before


def test_junit_names_outlast_a_date_and_tell_candidates_apart(files):
    def cases(day, *names):
        paths = [shutil.copy(f"{name}.csv", f"{name}_2031-01-{day}.csv") for name in names]
        command("evaluate", *paths, "--junit", "out.xml")
        found = ElementTree.parse("out.xml").iter("testcase")
        return sorted((case.get("classname"), case.get("name")) for case in found)

    assert cases("30", "real", "good") == cases("31", "real", "good")
    both = cases("30", "real", "good", "bad")
    assert both == cases("31", "real", "good", "bad")
    assert len(set(both)) == len(both)
    assert {group.partition(".")[0] for group, _ in both} == {"good", "bad"}


def test_a_forked_pool_gets_an_error_where_it_would_hang(files):
    script = """
import multiprocessing, synthcheck
def judge(path):
    return synthcheck.evaluate("real.csv", path, only="validity").passed
judge("good.csv")
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.map(judge, ["bad.csv"])
"""
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert 'get_context("spawn")' in run.stderr
