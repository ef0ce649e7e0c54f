"""The commands and their options. Heavy libraries are imported only once a command runs."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from synthcheck.cli.ending import FAILED, PASSED, guarded, reader_may_leave
from synthcheck.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Real = Annotated[
    str, typer.Argument(metavar="REAL", help="The real data: a file, a glob or a folder.")
]
Missing = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TEXT",
        help="Text that means missing, instead of NA, NULL and the like. Repeatable.",
    ),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The encoding of text files, if not UTF-8.")
]
Html = Annotated[
    str | None, typer.Option(metavar="FILE", help="Save a page with pictures, to read and share.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"synthcheck {__version__}")
        raise typer.Exit


@app.callback()
def synthcheck(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Check synthetic tables against the real ones, on every row."""


@app.command()
def evaluate(
    real: Real,
    synthetic: Annotated[
        list[str],
        typer.Argument(
            metavar="SYNTHETIC...",
            help="The synthetic data, in any of those forms. Several are ranked.",
        ),
    ],
    metadata: Annotated[
        str | None, typer.Option(metavar="FILE", help="SDV metadata. By default it is inferred.")
    ] = None,
    holdout: Annotated[
        str | None, typer.Option(metavar="PATH", help="Real data that the generator never saw.")
    ] = None,
    constraints: Annotated[
        str | None, typer.Option(metavar="FILE", help="Constraints to check, as a JSON list.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="AREAS", help="Check only these areas, with commas between."),
    ] = None,
    fail_under: Annotated[
        list[str] | None,
        typer.Option(metavar="AREA=SCORE", help="Judge validity or quality by its score."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="TABLE[.COLUMN][:METRIC]", help="Waive checks. Repeatable."),
    ] = None,
    json: Annotated[
        str | None,
        typer.Option(metavar="FILE|-", help="Save the result as JSON, or print it with -."),
    ] = None,
    html: Html = None,
    junit: Annotated[
        str | None, typer.Option(metavar="FILE", help="Save a JUnit test case for each check.")
    ] = None,
    invalid_rows: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Save the offending rows, as .csv or .parquet."),
    ] = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Show real values that fewer than 5 rows share.")
    ] = False,
    missing: Missing = None,
    encoding: Encoding = None,
    memory: Annotated[
        str | None, typer.Option(metavar="SIZE", help="The memory to stay within, such as 2GB.")
    ] = None,
    spark: Annotated[
        str | None, typer.Option(metavar="MASTER", help="Read the paths with this Spark master.")
    ] = None,
) -> None:
    """Give a verdict and say what is wrong. Exit status: 0 passed, 1 failed, 2 could not run."""
    from synthcheck import evaluation
    from synthcheck.cli import console

    several = len(synthetic) > 1
    judge: Callable[..., Any] = evaluation.compare if several else evaluation.evaluate
    with console.progress() as progress:
        outcome = judge(
            real,
            synthetic if several else synthetic[0],
            metadata,
            holdout=holdout,
            constraints=constraints,
            only=only,
            fail_under=fail_under,
            ignore=ignore,
            json=None if json == "-" else json,
            html=html,
            junit=junit,
            invalid_rows=invalid_rows,
            reveal=reveal,
            missing=missing,
            encoding=encoding,
            memory=memory,
            spark=spark,
            progress=progress,
        )
    with reader_may_leave():
        if json == "-":
            sys.stdout.write(outcome.to_json())
        else:
            console.show(outcome if several else [outcome])
    raise typer.Exit(PASSED if outcome.passed else FAILED)


@app.command()
def metadata(real: Real, missing: Missing = None, encoding: Encoding = None) -> None:
    """Print the inferred metadata, in SDV's format, to edit and pass back."""
    from synthcheck.evaluation import infer_metadata
    from synthcheck.results.storage import dumps

    text = dumps(infer_metadata(real, missing=missing, encoding=encoding))
    with reader_may_leave():
        sys.stdout.write(text)


@app.command()
def demo(html: Html = None) -> None:
    """Evaluate a small example with a few planted faults."""
    from synthcheck import evaluation
    from synthcheck.cli import console
    from synthcheck.demos.customers import faulty_pair

    real, synthetic = faulty_pair()
    result = evaluation.evaluate({"customers": real}, {"customers": synthetic}, html=html)
    with reader_may_leave():
        print("This example compares made-up customers with synthetic ones that have faults.\n")
        console.show([result])
        print(f"\nOpen {html} in a browser." if html else "\nFor pictures, add --html demo.html.")
        print("Then try your own files: synthcheck evaluate real.csv synthetic.csv")


def main() -> None:
    """Run the command."""
    with guarded():
        app(prog_name="synthcheck")
