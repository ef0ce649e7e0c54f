"""Results as one HTML page, which loads nothing and runs only its own script."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from synthcheck.checks.catalogue import class_of, title_of
from synthcheck.checks.redaction import COMMON_FROM
from synthcheck.evaluation.names import short_names
from synthcheck.render import drawing, glossary, headlines, phrases
from synthcheck.render.heatmaps import shapes_by_candidate
from synthcheck.render.outline import IN_VIEW, Outline
from synthcheck.render.schema import Schema
from synthcheck.render.tradeoff import tradeoff
from synthcheck.results import AREAS, Result
from synthcheck.version import __version__
from synthcheck.wording import counted, listed, percent, printable

FRAME_HEIGHT = 720


def _as_text(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("synthcheck.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": percent,
        "counted": counted,
        "listed": listed,
        "explained": glossary.explained,
    }
    style, script = (
        (files("synthcheck.render") / "templates" / name).read_text("utf-8")
        for name in ("page.css", "page.js")
    )
    environment.globals |= {
        "AREAS": AREAS,
        "COMMON_FROM": COMMON_FROM,
        "IN_VIEW": IN_VIEW,
        "Schema": Schema,
        "class_of": class_of,
        "title_of": title_of,
        "glossary": glossary,
        "shapes_by_candidate": shapes_by_candidate,
        "tradeoff": tradeoff,
        "drawing": drawing,
        "headlines": headlines,
        "phrases": phrases,
        "version": __version__,
        "style": Markup(style),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return environment.get_template("page.html")


def page(results: Sequence[Result]) -> str:
    """Write the page of one result, or of several in their order of rank."""
    outlines = [Outline(result, f"r{n}", len(results)) for n, result in enumerate(results, 1)]
    names = short_names([result.name for result in results])
    return _template().render(results=results, outlines=outlines, names=names)


def framed(results: Sequence[Result]) -> str:
    """Put the page in a frame, so that it and a notebook leave each other's styles alone."""
    style = f"width:100%;height:{FRAME_HEIGHT}px;border:1px solid #ccc"
    return (
        f'<iframe title="synthcheck result" sandbox="allow-scripts" style="{style}" '
        f'srcdoc="{escape(page(results))}"></iframe>'
    )
