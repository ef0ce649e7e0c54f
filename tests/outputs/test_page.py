"""The page, in a real browser."""

import re
import shutil

import numpy as np
import polars as pl
import pytest
from tables import DATABASE, database, people

import synthcheck


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open HTML from a file. Any console message, error, dialog or request fails the test."""
    path, events = tmp_path / "page.html", []
    page = browser.new_page()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: request.url == path.as_uri() or events.append(request))

    def open_page(html, width=1280):
        path.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not events


@pytest.fixture(scope="module")
def comparison():
    candidates = {"near": database(300, 3), "far": database(300, 2, drift=1)}
    return synthcheck.compare(database(300, 1), candidates, DATABASE)


def test_it_opens_with_the_verdict_the_scores_and_the_worst_finding(show, faulty):
    page = show(faulty.to_html())
    assert "Failed" in page.locator("h1").inner_text()
    assert "Copies of real rows: customers (40 rows, 2%)" in page.locator(".verdict").inner_text()
    assert "Fresh real data would score" in page.locator(".areas").inner_text()
    assert page.locator(".problem").first.bounding_box()["y"] < 700
    assert "Pro invented" in page.locator("#r1-columns .invented").first.inner_text()
    assert not {"safe", "anonymous"} & set(page.text_content("main").lower().split())


def test_filters_narrow_the_findings_and_the_columns(show, faulty):
    page = show(faulty.to_html())
    findings = page.locator(".finding:visible")
    for tag in ("fail", "warn", "quality", "privacy"):
        page.get_by_label("Show findings").select_option(tag)
        assert findings.count() == sum(tag in (c.status, c.area) for c in faulty.findings)
    page.get_by_label("Search the findings").fill("no such thing")
    assert page.get_by_text("No finding matches").is_visible()
    page.get_by_label("Search the columns").fill("REGION")
    assert page.locator("#r1-columns .card:visible").count() == 1
    page.locator(".area a").first.click()  # Its finding is filtered out, and must come back.
    assert page.locator(".finding:target").is_visible()


def test_every_link_leads_to_something_in_view(show, comparison):
    page = show(comparison.to_html(), width=360)
    lost = page.evaluate(
        """() => [...document.links].filter((link) => {
            for (const fold of document.querySelectorAll("details")) fold.open = false;
            link.addEventListener("click", (event) => event.preventDefault());
            link.click();
            return !document.getElementById(link.hash.slice(1)).checkVisibility();
        }).map(String)"""
    )
    assert lost == []
    assert page.locator(".finding").count() > 10
    assert page.locator(".finding:not(:has(a, figure))").count() == 0
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map((each) => each.id)")
    assert len(ids) == len(set(ids))


def test_markup_in_values_and_names_stays_text(show):
    odd = "</script></title>\"'><img src=x onerror=alert(1)>{{7*7}}"
    real = pl.DataFrame({odd: [odd, "a"] * 50, f"2{odd}": ["a", odd] * 50})
    synthetic = real.with_columns(pl.nth(1).reverse())
    comparison = synthcheck.compare({odd: real}, {odd: {odd: synthetic}, "b": {odd: real}})
    for outcome in (comparison, next(result for result in comparison if result.name == odd)):
        page = show(outcome.to_html())
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert odd in page.locator(".bars th[scope]").all_text_contents()
        assert odd in page.locator(".grid .name").all_text_contents()


def test_links_work_inside_a_notebook(show, faulty):
    frame = show(faulty._repr_html_()).frames[1]
    frame.get_by_role("link", name="Assumptions").click()
    assert frame.url == "about:srcdoc"
    assert frame.evaluate("scrollY") > 1000


@pytest.mark.parametrize(
    "synthetic",
    [
        people(60, 2).clear(),
        people(60, 2).drop("age", "plan"),
        people(1, 2),
        people(60, 2).cast(pl.String),
    ],
    ids=["no rows", "lacking columns", "one row", "all text"],
)
@pytest.mark.parametrize("only", [None, "validity", "privacy"])
def test_broken_data_still_gives_a_page(synthetic, only):
    result = synthcheck.evaluate(people(60, 1), synthetic, only=only)
    assert f"{result.verdict.capitalize()}</h1>" in result.to_html()


def test_the_size_does_not_grow_with_the_rows():
    small, large = (
        len(synthcheck.evaluate(people(rows, 1), people(rows, 1), only="quality").to_html())
        for rows in (1000, 30_000)
    )
    assert large < 1.2 * small


def test_two_hundred_columns_with_every_pair_wrong_stay_small(show):
    names = [f"column {number}" for number in range(200)]
    checks = [
        synthcheck.Check(
            "quality",
            "CorrelationSimilarity",
            "t",
            [a, b],
            "warn",
            0.5,
            message="x" * 300,
            group="Column Pair Trends",
        )
        for place, a in enumerate(names)
        for b in names[place + 1 :]
    ]
    table = pl.DataFrame({"x": np.random.default_rng(0).normal(size=2000)})
    charts = synthcheck.evaluate(table, table, only="quality").charts
    charts.distributions.extend(charts.distributions * 199)
    html = synthcheck.Result(True, "passed with warnings", {}, checks, charts=charts).to_html()
    assert len(html.encode()) < 5e6
    assert "18,400 smaller findings" in show(html).locator("#r1-findings").inner_text()


@pytest.mark.parametrize(
    ("change", "reasons"),
    [
        (lambda rows: rows.clear(), ["Missing tables or columns"]),
        (lambda rows: rows.drop("start"), ["Missing tables or columns"]),
        (
            lambda rows: rows.with_columns(start=pl.col("end"), end=pl.col("start")),
            ["Broken constraints"],
        ),
    ],
)
def test_the_verdict_gives_only_the_reasons_that_hold(change, reasons):
    def periods(seed):
        ends = np.sort(np.random.default_rng(seed).random((300, 2)))
        return pl.DataFrame(ends, ["start", "end"], orient="row")

    parameters = {"low_column_name": "start", "high_column_name": "end"}
    constraints = [{"class_name": "Inequality", "parameters": parameters}]
    result = synthcheck.evaluate(periods(1), change(periods(2)), constraints=constraints)
    header = result.to_html().partition("<header")[2].partition("</header>")[0]
    listed = [
        line for line in header.split("<li>")[1:] if not re.match("Far from|Values out", line)
    ]
    assert len(listed) == len(reasons)
    assert all(reason in line for reason, line in zip(reasons, listed, strict=True))
