"""The commands and their options. Heavy libraries are imported only once a command runs."""

import io
import sys
import traceback
from typing import Annotated

import typer

from synthcheck.errors import SynthcheckError
from synthcheck.version import __version__
from synthcheck.wording import printable

PASSED, FAILED, COULD_NOT_RUN = 0, 1, 2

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
        str, typer.Argument(metavar="SYNTHETIC", help="The synthetic data, in any of those forms.")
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
    from synthcheck.cli.outputs import check_outputs

    check_outputs([json], [real, synthetic, metadata, holdout, constraints])
    with console.progress() as progress:
        result = evaluation.evaluate(
            real,
            synthetic,
            metadata,
            holdout=holdout,
            constraints=constraints,
            only=only,
            fail_under=fail_under,
            ignore=ignore,
            reveal=reveal,
            missing=missing,
            encoding=encoding,
            memory=memory,
            spark=spark,
            progress=progress,
        )
    if json == "-":
        sys.stdout.write(result.to_json())
    else:
        console.show(result)
        if json is not None:
            result.to_json(json)
    raise typer.Exit(PASSED if result.passed else FAILED)


@app.command()
def metadata(real: Real, missing: Missing = None, encoding: Encoding = None) -> None:
    """Print the inferred metadata, in SDV's format, to edit and pass back."""
    from synthcheck.evaluation import infer_metadata
    from synthcheck.results.storage import dumps

    sys.stdout.write(dumps(infer_metadata(real, missing=missing, encoding=encoding)))


@app.command()
def demo() -> None:
    """Evaluate a small example with a few planted faults."""
    from synthcheck import evaluation
    from synthcheck.cli import console
    from synthcheck.demos.customers import faulty_pair

    print(
        "This example compares made-up customers with a synthetic copy that has planted faults.\n"
    )
    real, synthetic = faulty_pair()
    console.show(evaluation.evaluate({"customers": real}, {"customers": synthetic}))
    print("\nNow try your own files: synthcheck evaluate real.csv synthetic.csv")


def main() -> None:
    """Run the command. Status 1 means only that the data failed, so every error gives 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="synthcheck")
    except SynthcheckError as error:
        print(f"synthcheck: {printable(str(error))}", file=sys.stderr)
        sys.exit(COULD_NOT_RUN)
    except Exception as error:
        # A library's message may quote a cell, so only the place is shown.
        traceback.print_tb(error.__traceback__)
        print(
            f"synthcheck: stopped by {type(error).__name__}. This is a bug; please report it.",
            file=sys.stderr,
        )
        sys.exit(COULD_NOT_RUN)
