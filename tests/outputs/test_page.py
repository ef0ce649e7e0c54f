"""The page, in a real browser."""

import re
import shutil

import numpy as np
import polars as pl
import pytest
from tables import DATABASE, database, people

import synthcheck
from synthcheck.results.result import Problem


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


@pytest.fixture(scope="module")
def incomplete():
    """A ranking in which one candidate lacks a key, one a table, and one has no rows."""
    whole = database(300, 3)
    (link,) = DATABASE["relationships"]
    child = link["child_table_name"]
    candidates = {
        "no rows": {name: table.clear() for name, table in whole.items()},
        "no key": whole | {child: whole[child].drop(link["child_foreign_key"])},
        "no parent": {child: whole[child]},
        "whole": whole,
    }
    return synthcheck.compare(database(300, 1), candidates, DATABASE)


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")


def count(page, selector):
    return page.locator(selector).filter(visible=True).count()


def test_the_first_screen_has_the_verdict_what_was_not_checked_and_each_failure(show, faulty):
    page = show(faulty.to_html())
    assert "Failed" in page.locator("h1").inner_text()
    assert "Not checked: singling out" in page.locator(".verdict").inner_text()
    assert "fresh real data would score" in page.locator(".areas").inner_text()
    failures = page.locator(".problem.fail > summary").all()
    assert "Copies of real rows (40 rows, 2%)" in failures[0].inner_text()
    assert "1 failure, 1 warning" in page.locator(".areas").text_content()
    for summary, problem in zip(failures, faulty.problems[:4], strict=True):
        box = summary.bounding_box()
        assert problem.advice in summary.inner_text()
        assert box["y"] + box["height"] < 800
    assert count(page, ".problem.warn ~ .problem.fail") == 0
    assert "Pro invented" in page.locator("#r1-columns .invented").first.text_content()
    assert not {"safe", "anonymous"} & set(page.text_content("main").lower().split())


def test_a_term_leads_to_its_meaning(show, faulty):
    page = show(faulty.to_html())
    page.locator(".verdict").get_by_role("link", name="singling out").click()
    assert "fits just one real person" in page.locator(":target").inner_text()


def test_filters_count_the_findings_and_narrow_every_section(show, faulty):
    page = show(faulty.to_html())
    for tag in ("fail", "warn", "quality", "privacy"):
        page.get_by_label("Show").select_option(tag)
        expected = sum(tag in (check.status, check.area) for check in faulty.findings)
        assert count(page, ".finding") == expected
        assert f"Matching: {expected} finding" in page.get_by_role("status").inner_text()
    page.get_by_label("Show").select_option("fail")
    columns = page.locator("#r1-columns figcaption b").filter(visible=True).all_inner_texts()
    assert set(columns) == {"plan", "age", "customer_id"}
    page.get_by_label("Search").fill("no such thing")
    assert page.get_by_role("status").inner_text() == "Matching: 0 findings."
    page.locator(".area").first.click()  # Its finding is filtered out, and must come back.
    assert page.locator(".finding:target").is_visible()
    page.get_by_label("Search").fill("SIGNUP_DATE")
    assert "Warning" in page.locator("#r1-columns .card").filter(visible=True).inner_text()


def test_a_search_knows_tables_and_their_columns(show, comparison):
    result, (link,) = comparison[1], DATABASE["relationships"]
    page, child = show(result.to_html()), link["child_table_name"]
    column = next(c.columns[0] for c in result.findings if c.table == child and c.columns)
    page.get_by_label("Search").fill(f"{child}.{column}")
    expected = sum(check.table == child and column in check.columns for check in result.findings)
    assert count(page, ".finding") == expected > 0
    page.locator(".schema .table", has_text=link["parent_table_name"]).click()
    assert page.get_by_label("Search").input_value() == link["parent_table_name"]
    assert count(page, "#r1-relationships .card") == 1


def test_a_waiver_and_what_it_hides_stand_beside_the_verdict(show):
    real = people(300, 1).drop("id")
    page = show(synthcheck.evaluate(real, real, only="privacy", ignore="table").to_html())
    beside = page.locator(".verdict").inner_text()
    assert re.search(r"Waived: table .* sets aside .*copies of real rows", beside)
    assert "waived" in page.locator(".area", has_text="Privacy").inner_text()
    assert "300 of 300 rows match a real row" in page.locator("#r1-waived").text_content()


def test_changes_since_the_baseline_lead_to_their_findings(show, tmp_path):
    real, earlier = people(500, 1), tmp_path / "earlier.json"
    synthcheck.evaluate(real, people(500, 2), only="quality", json=earlier)
    result = synthcheck.evaluate(real, people(500, 3, drift=1), only="quality", baseline=earlier)
    page = show(result.to_html())
    assert count(page, ".changes li") == len(result.baseline.changes) > 0
    page.locator(".changes a").first.click()
    assert page.locator(".finding:target").is_visible()


def test_incomplete_candidates_rank_last_and_keep_their_relationship(show, incomplete):
    page = show(incomplete.to_html())
    assert page.locator(".ranking tbody th a").first.inner_text() == "whole"
    assert "Leaks" not in page.locator(".ranking").inner_text()
    unfold(page)
    for rank in (2, 3, 4):
        assert "Fails" in page.locator(f"#r{rank}-relationships figcaption").inner_text()
        assert count(page, f"#r{rank} .schema .link .fail") == 1


def test_the_ranking_tells_a_near_miss_from_a_wreck_and_a_leak(show):
    real, fresh = people(1000, 1), people(1000, 2)
    typo = pl.when(pl.int_range(pl.len()) < 3).then(pl.col("plan").str.to_uppercase())
    candidates = {
        "out/copy.csv": real,
        "out/wreck.csv": fresh.with_columns(pl.col("plan").str.to_uppercase()),
        "out/typos.csv": fresh.with_columns(plan=typo.otherwise("plan")),
    }
    page = show(synthcheck.compare(real, candidates).to_html())
    assert page.locator("h1").inner_text().startswith("Repair typos.csv")
    assert "plan (3 rows)" in page.locator(".repairs").inner_text()
    assert page.locator(".ranking tbody th a").all_inner_texts() == ["typos", "wreck", "copy"]
    badges = page.locator(".ranking .badge").all_inner_texts()
    assert [words[2:] for words in badges] == ["Near miss", "Fails", "Leaks real data"]
    assert all(re.search(r"\d rows", p) for p in page.locator(".reasons").all_inner_texts())
    typos, *_, copy = (dot.bounding_box() for dot in page.locator(".tradeoff i").all())
    assert copy["x"] > typos["x"] + 100


def test_back_and_reload_keep_the_filter_and_a_link_opens_its_candidate(show, comparison):
    page = show(comparison.to_html())
    page.goto(f"{page.url}#r2")
    page.reload()
    page.locator("#r2").get_by_label("Show").select_option("quality")
    shown = count(page, ".finding")
    page.reload()
    assert count(page, ".finding") == shown > 0
    link = page.locator("#r2-columns .leads a").last
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    assert page.evaluate("scrollY") != top
    page.get_by_role("button", name="Back").click()
    page.wait_for_url("**#r2")
    assert page.locator("#r2").get_by_label("Show").input_value() == "quality"
    assert (count(page, ".finding"), page.evaluate("scrollY")) == (shown, top)


def test_print_has_every_finding_whatever_is_folded_or_filtered(show, faulty):
    page = show(faulty.to_html(), width=720)
    page.get_by_label("Search").fill("region")
    page.emulate_media(media="print")
    text = page.inner_text("main")
    assert all(check.message in text for check in faulty.findings)
    assert count(page, ".grid") == page.locator(".grid").count() > 0
    assert page.evaluate("document.documentElement.scrollWidth") == 720


def test_no_label_is_clipped_on_a_phone(show):
    rng = np.random.default_rng(0)
    kinds = np.array([f"Self-employed-not-incorporated-{number}" for number in range(8)])
    real = pl.DataFrame({"kind of work": (work := rng.choice(kinds, 2000)), "earlier work": work})
    synthetic = real.with_columns(pl.nth(1).shuffle(0))
    page = show(synthcheck.evaluate(real, synthetic).to_html(), width=390)
    unfold(page)
    clipped = page.evaluate(
        """() => [...document.querySelectorAll(".name, .under, .label, th, .ticks span")]
            .filter((each) => each.scrollWidth > each.clientWidth + 1
                || each.scrollHeight > each.clientHeight + 2
                || each.getBoundingClientRect().right > innerWidth)
            .map((each) => each.textContent)"""
    )
    assert count(page, ".grid .name") > 8
    assert (clipped, page.evaluate("document.documentElement.scrollWidth")) == ([], 390)


def test_the_rows_that_break_a_rule_stand_out_in_its_picture(show, faulty):
    (grid,) = (g for g in faulty.charts.grids if faulty.checks[g.check].area == "rules")
    assert np.sum(grid.faulty) == pytest.approx(85 / 2000, rel=0.01)
    page = show(faulty.to_html())
    assert page.locator(f"#r1-finding{grid.check} .faulty").count() == np.count_nonzero(grid.faulty)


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
    unfold(page)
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
    frame.get_by_role("link", name="See why").click()
    assert frame.url == "about:srcdoc"
    assert frame.evaluate("scrollY") > 500
    frame.get_by_role("button", name="Back").click()
    assert frame.evaluate("scrollY") == 0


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
    parts = {"charts": charts, "problems": [Problem("warn", "", "", list(range(len(checks))))]}
    html = synthcheck.Result(True, "passed with warnings", {}, checks, **parts).to_html()
    assert len(html.encode()) < 5e6
    assert "18,400 smaller findings" in show(html).locator("#r1-problems").text_content()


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
    listed = re.findall(r'class="problem fail".*?<b>(.*?)</b>', result.to_html(), re.S)
    assert [title for title in listed if not re.match("Far from|Values out", title)] == reasons
