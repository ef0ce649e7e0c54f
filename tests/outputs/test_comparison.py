"""Several candidates, and saved results."""

import gc
import json
import weakref

import polars as pl
import pytest
from support import SHARED, command, needs_shared
from tables import DATABASE, database, people

import synthcheck
from synthcheck.errors import InputError

REAL = people(500, 1)
CANDIDATES = {"copy": REAL.with_columns(pl.col("id") + 900), "drifted": people(500, 2, drift=1)}
CANDIDATES["faithful"] = people(500, 3)
LENIENT = {"fail_under": {"validity": 0.5}}


@pytest.fixture(scope="module")
def comparison():
    return synthcheck.compare(REAL, CANDIDATES, **LENIENT)


def test_a_copy_scores_best_and_comes_last(comparison):
    assert [result.name for result in comparison] == ["faithful", "drifted", "copy"]
    assert comparison[-1].scores["quality"] == 1
    assert not comparison.passed
    assert [line.split()[-1] for line in repr(comparison).splitlines()[1:4]] == [
        "faithful",
        "drifted",
        "copy",
    ]


def test_a_ranking_without_privacy_says_that_a_copy_can_win():
    comparison = synthcheck.compare(REAL, CANDIDATES, only="quality")
    for text in (repr(comparison), comparison.to_html()):
        assert "a copy of the real data could rank first" in text


def test_each_candidate_is_judged_as_it_would_be_alone(comparison):
    for result in comparison:
        alone = synthcheck.evaluate(REAL, CANDIDATES[result.name], **LENIENT)
        assert result.to_dict() == alone.to_dict() | {"name": result.name}


def test_the_real_side_is_read_no_more_often_for_more_candidates():
    def reads(candidates):
        seen = []
        real = REAL.lazy().map_batches(lambda rows: seen.append(1) or rows)
        synthcheck.compare(real, candidates)
        return len(seen)

    assert reads(CANDIDATES) == reads({"one": CANDIDATES["copy"]}) > 0


@pytest.mark.parametrize("candidates", [{}, [], REAL, [REAL], "a.csv"])
def test_candidates_must_be_named(candidates):
    with pytest.raises(InputError, match="candidates"):
        synthcheck.compare(REAL, candidates)


def test_saved_results_load_whole_and_give_the_same_outputs(comparison, faulty, tmp_path):
    related = synthcheck.evaluate(database(200, 1), database(200, 2, drift=1), DATABASE)
    for outcome in (comparison, faulty, related):
        outcome.to_json(tmp_path / "saved.json")
        json.loads((tmp_path / "saved.json").read_text(), parse_constant=pytest.fail)
        loaded = synthcheck.load(tmp_path / "saved.json")
        assert (type(loaded), loaded) == (type(outcome), outcome)
        for form in ("to_json", "to_html", "to_junit", "__repr__"):
            assert getattr(loaded, form)() == getattr(outcome, form)()


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", "[1]", '{"format_version": 1}', '{"format_version": 99}']
)
def test_other_files_are_refused_by_name(text, tmp_path):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError, match=r"other\.json"):
        synthcheck.load(tmp_path / "other.json")


def test_a_result_does_not_keep_its_tables_alive():
    synthetic = REAL.with_columns(plan=pl.lit("gold"))
    alive = weakref.ref(synthetic)
    result = synthcheck.evaluate(REAL, synthetic)
    del synthetic
    gc.collect()
    assert alive() is None
    assert result.findings[0].failed_rows == 500


@needs_shared
def test_the_page_of_a_gaussian_copula_opens_with_why_it_is_unfit(tmp_path):
    adult, page = SHARED / "data" / "adult", tmp_path / "page.html"
    sides = adult / "real.csv.gz", adult / "synthetic_gaussian_copula.csv.gz"
    run = command("evaluate", *sides, "--metadata", adult / "metadata.json", "--html", page)
    header = page.read_text().partition("<header")[2].partition('class="problem warn"')[0]
    assert run.status == 1
    for words in ("not fit for use", "(45,352 rows, 91%)", "a score of 73%"):
        assert words in header
        assert words in run.out or words == "not fit for use"
    assert sum(len(line) // 120 + 1 for line in run.out.splitlines()) <= 50
