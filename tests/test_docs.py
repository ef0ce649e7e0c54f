"""The manual's examples run, its links lead somewhere, and it names every option and check."""

import re

import pytest
from support import ROOT

from synthcheck.checks import catalogue
from synthcheck.options import FLAGS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))]
OPTIONS = {name: f"--{flag.spelling or name.replace('_', '-')}" for name, flag in FLAGS.items()}


def prose(page):
    return CODE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in LINK.findall(prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = {ROOT / path for path, _ in LINK.findall(prose(PAGES[0]))}
    assert set(PAGES[1:]) <= linked


def test_the_table_of_options_is_the_commands():
    rows = re.findall(r"^\| `(--[\w-]+)[^`]*` \| `(\w+)` \|", prose(ROOT / "docs/command.md"), re.M)
    assert {name: option for option, name in rows} == OPTIONS


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_use_options_that_exist(page):
    commands = re.findall(r"^synthcheck evaluate .*", page.read_text("utf-8"), re.MULTILINE)
    assert set(re.findall(r"--[\w-]+", " ".join(commands))) <= set(OPTIONS.values())


def test_every_check_is_named():
    manual = " ".join(map(prose, PAGES[2:]))
    assert [kind.metric for kind in catalogue.classes() if kind.metric not in manual] == []
