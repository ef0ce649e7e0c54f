"""Files saved in format version 1 must open in every later release. Never regenerate them."""

import json
from pathlib import Path

import pytest

import synthcheck
from synthcheck.reports import DiagnosticReport, QualityReport

HERE = Path(__file__).parent


def assert_holds(found, saved):
    """A later release may add fields, and may lose none."""
    if isinstance(saved, dict):
        for key in saved.keys() - {"format_version"}:
            assert_holds(found[key], saved[key])
    elif isinstance(saved, list):
        for pair in zip(found, saved, strict=True):
            assert_holds(*pair)
    else:
        assert found == saved


def content(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize("name", ["result-1.json", "comparison-1.json"])
def test_results_load_whole(tmp_path, name):
    synthcheck.load(HERE / name).to_json(tmp_path / name)
    assert_holds(content(tmp_path / name), content(HERE / name))


@pytest.mark.parametrize(
    ("kind", "name"), [(DiagnosticReport, "diagnostic-1.json"), (QualityReport, "quality-1.json")]
)
def test_reports_load_whole(tmp_path, kind, name):
    report = kind.load(HERE / name)
    report.save(tmp_path / name)
    assert_holds(content(tmp_path / name), content(HERE / name))
    assert 0 < report.get_score() <= 1
    assert len(report.get_details(report.get_properties()["Property"][0]))


def test_the_result_renders_its_page(tmp_path):
    result = synthcheck.load(HERE / "result-1.json")
    assert {check.area for check in result.checks} == {"validity", "quality", "rules", "privacy"}
    result.to_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<svg" in page
    assert all(check.metric in page for check in result.findings)
