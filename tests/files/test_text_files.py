"""Separators, line ends, quotes, and the rows around a table."""

import csv
import io

import pytest
from files.saving import is_perfect, judged, people, read, save, written
from hypothesis import given
from hypothesis import strategies as st

import synthcheck
from synthcheck.errors import InputError

NAMES = ["name", "size", "kind"]
ROWS = [("ann", "1", "p"), ("bob", "2", None), ("cy", "4", "q"), ("di", "8", "q")]
HEADER, BODY = "name,size,kind\n", "ann,1,p\nbob,2,\ncy,4,q\ndi,8,q\n"
CLEAN = HEADER + BODY
FAR = "ann,1,p\n" * 150_000
"""Enough rows to put what follows beyond the first look at a file."""


def trimmed(rows):
    return [tuple((cell or "").strip() or None for cell in row) for row in rows]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        *((CLEAN.replace(",", mark), "") for mark in (",", ";", "\t", "|", ", ")),
        *((CLEAN.replace("\n", end), "") for end in ("\r\n", "\r", "\r\r\n", "\n\n", ",\n")),
        (CLEAN.replace("\n", "\r", 2), ""),
        (CLEAN.replace(",q", ', "q"'), ""),
        ("\ufeff" + CLEAN.rstrip(), ""),
        ("\n\n" + CLEAN + "\n\n", ""),
        (CLEAN.replace("cy", "  \ncy"), ""),
        (HEADER + BODY.replace("\n", ",\n"), ""),
        (CLEAN + ",,\n,,\n", "2 empty rows"),
        ("Sales, 2024\n\n" + CLEAN.replace(",", ";"), "1 row above"),
        ("Sales\n" + CLEAN, "1 row above"),
        ("Sales,,\n,,\n" + CLEAN, "1 row above"),
        ("# Made: today\n# By: me, you\n" + CLEAN, "2 rows above"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "1 row above"),
        (f"```csv\n{CLEAN}```\n", "remarks"),
        (CLEAN + "(4 rows)\n", "remarks"),
        (HEADER + ",kg,\n" + BODY, "units"),
        (CLEAN + "Total,15,\n", "totals"),
        (CLEAN + "\nGrand total:,15\n\n", "totals"),
    ],
)
def test_same_table(tmp_path, text, note):
    names, rows, notes = read(written(tmp_path / "t.csv", text))
    assert (names, trimmed(rows)) == (NAMES, ROWS)
    assert note in " ".join(notes) if note else not notes


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (",,a\nx,y,z\n", ["", "", "a"], [("x", "y", "z")]),
        ("a,,\n1,2,3\n", ["a", "", ""], [("1", "2", "3")]),
        ("#,a\n1,x\n#2,y\n", ["#", "a"], [("1", "x"), ("#2", "y")]),
        ("0,1\n0,1\n1,1\n", ["0", "1"], [("0", "1"), ("1", "1")]),
        ("a,b\n1,x\n,\n2,y\n", ["a", "b"], [("1", "x"), (None, None), ("2", "y")]),
        ("a,b\n1,\n,y\n,\n", ["a", "b"], [("1", None), (None, "y"), (None, None)]),
        ("a\n1\n\n2\n\n", ["a"], [("1",), (None,), ("2",)]),
        ("a\n\n1\n", ["a"], [(None,), ("1",)]),
        ("tags\na;b\nc;d\n", ["tags"], [("a;b",), ("c;d",)]),
        ("price\n1,5\n2\n", ["price"], [("1,5",), ("2",)]),
        ("a;b, c\nx;1,5\ny;2,5\n", ["a", "b, c"], [("x", "1,5"), ("y", "2,5")]),
        ('a,b\n5" disk,x\n3,y\n', ["a", "b"], [('5" disk', "x"), ("3", "y")]),
        ("x^2,b\n1,2\n", ["x^2", "b"], [("1", "2")]),
        ("a,b\n", ["a", "b"], []),
    ],
)
def test_nothing_is_tidied_away(tmp_path, text, names, rows):
    assert read(written(tmp_path / "t.csv", text)) == (names, rows, [])


def test_total_that_does_not_add_up_is_data(tmp_path):
    _, rows, notes = read(written(tmp_path / "t.csv", CLEAN + "Total,3,p\n"))
    assert rows[-1] == ("Total", "3", "p")
    assert "looks like a total" in notes[0]


@pytest.mark.parametrize("lead", ["", FAR], ids=["near", "far"])
@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("ed,1\n" + BODY, "has 2 cells, but the header has 3"),
        ("ed,1", "cut short"),
        ("ed,1,p,q\n" + BODY, "has 4 cells"),
        ('ed,1,"p\n' + BODY, "quoted cell that does not end"),
    ],
    ids=["short", "cut", "long", "unclosed"],
)
def test_broken_row_is_named(tmp_path, lead, line, problem):
    number = 6 + lead.count("\n")
    with pytest.raises(InputError, match=f"Line {number:,} of .*t.csv.*{problem}"):
        read(written(tmp_path / "t.csv", CLEAN + lead + line))


def test_irregular_rows_far_down(tmp_path):
    _, rows, _ = read(written(tmp_path / "t.csv", CLEAN + FAR + '\n5" disk,1,p\r"a,b",2,\n'))
    assert (len(rows), rows[-2:]) == (150_006, [('5" disk', "1", "p"), ("a,b", "2", None)])


def test_file_without_a_header_shows_no_cell(tmp_path):
    with pytest.raises(InputError, match="looks like data") as caught:
        read(written(tmp_path / "t.csv", "secret,5,q\n" + BODY))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_encoding(tmp_path, encoding):
    frame = people().rename({"age": "âge"})
    path = save(frame, tmp_path / "t.csv")
    written(path, path.read_text("utf-8").encode(encoding))
    with pytest.raises(InputError, match=r"t\.csv is not UTF-8 text.*--encoding"):
        judged(path, frame)
    assert is_perfect(judged(path, frame, encoding=encoding))
    with pytest.raises(InputError, match="not a text encoding"):
        judged(path, frame, encoding="latin-99")


def test_bad_byte_far_down(tmp_path):
    path = written(tmp_path / "t.csv", (CLEAN + FAR + "é,1,p\n").encode("cp1252"))
    with pytest.raises(InputError, match="not UTF-8 text"):
        judged(path, path)


CELLS = st.text("ab1 ,;|\t\n\r\"'#é", max_size=5)


@given(
    rows=st.lists(st.tuples(st.integers(0, 99).map(str), CELLS, CELLS), max_size=6),
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_dialect(tmp_path_factory, rows, separator, end, quoting):
    lines = []
    for row in [NAMES, *rows]:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + end)
    names, found, _ = read(written(tmp_path_factory.mktemp("any") / "t.csv", "".join(lines)))
    assert (names, trimmed(found)) == (NAMES, trimmed(rows))


@pytest.mark.parametrize("rows", ["Alice,a@x.org\nBob,b@x.org\n", "Alice,red,f\nBo,red,f\n"])
def test_text_without_a_header_shows_no_cell(tmp_path, rows):
    with pytest.raises(InputError, match="looks like data") as caught:
        synthcheck.infer_metadata(written(tmp_path / "t.csv", rows))
    assert "Alice" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    ["smoker,age\nsmoker,31\nno,40\n", "smoker,sex\nsmoker,m\nno,f\n", "a,b\nx,y\na,b\nz,w\n"],
)
def test_a_header_whose_name_recurs(tmp_path, text):
    assert list(read(written(tmp_path / "t.csv", text))[0]) == text.split()[0].split(",")


def test_sides_that_share_no_name_show_none(tmp_path):
    bare = written(tmp_path / "bare.csv", "Alice,Oslo\nBob,Rome\n")
    named = written(tmp_path / "named.csv", "name,city\nCy,Bern\nDi,Riga\n")
    with pytest.raises(InputError, match="header row missing") as caught:
        synthcheck.evaluate(bare, named)
    result = synthcheck.evaluate(named, bare, synthcheck.infer_metadata(named))
    assert not result.passed
    assert "header row missing" in str(result.to_dict())
    assert "Alice" not in f"{caught.value}{result.to_dict()}"
