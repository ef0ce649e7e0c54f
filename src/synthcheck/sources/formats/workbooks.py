"""What a workbook's XML says and its reader does not pass on."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from synthcheck.output import scratch_file
from synthcheck.sources.formats.file_io import BLOCK

SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def largest_span(archive: zipfile.ZipFile) -> int:
    """Count the cells up to the far corner of the largest sheet."""
    spans = [0]
    for name in filter(SHEET.fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
        if corner:
            spans.append(_column_number(corner[1]) * int(corner[2]))
    return max(spans)


def _elements(archive: zipfile.ZipFile, part: str, tag: str) -> list[dict[str, str]]:
    """Give the attributes of a small part's elements, without their namespaces."""
    if part not in archive.namelist():
        return []
    found = ElementTree.fromstring(archive.read(part)).iterfind(f".//{{*}}{tag}")
    return [{name.rpartition("}")[2]: value for name, value in e.items()} for e in found]


def first_day(archive: zipfile.ZipFile) -> str:
    """Give the day on which the reader puts a time that has no date."""
    settings = _elements(archive, "xl/workbook.xml", "workbookPr")
    is_1904 = any(each.get("date1904") in ("1", "true") for each in settings)
    return "1904-01-01" if is_1904 else "1899-12-31"


def merged_cells(archive: zipfile.ZipFile, sheet: str) -> list[tuple[range, range]]:
    """Give the rows and the columns of each merged cell of a sheet, counted from 0."""
    ids = [
        e.get("id") for e in _elements(archive, "xl/workbook.xml", "sheet") if e["name"] == sheet
    ]
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    parts = {posixpath.join("/xl", link["Target"])[1:] for link in links if link["Id"] in ids}
    corners = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
    return [
        (range(int(top) - 1, int(bottom)), range(_column_number(left) - 1, _column_number(right)))
        for part in parts.intersection(archive.namelist())
        for block in _blocks(archive, part)
        for left, top, right, bottom in corners.findall(block)
    ]


def with_errors_as_text(archive: zipfile.ZipFile) -> Path:
    """Copy a workbook with its error cells as text, since the reader knows only the old errors."""
    copy, error = scratch_file(), re.compile(rb'(<(?:\w+:)?c [^>]*\bt=")e"')
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        for name in archive.namelist():
            with out.open(name, "w", force_zip64=True) as part:
                for block in _blocks(archive, name):
                    part.write(error.sub(rb'\1str"', block) if SHEET.fullmatch(name) else block)
    return copy


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Read a part in blocks that split no tag."""
    rest = b""
    with archive.open(name) as part:
        while block := part.read(BLOCK):
            end = block.rfind(b">") + 1 or len(block)
            yield rest + block[:end]
            rest = block[end:]
    yield rest
