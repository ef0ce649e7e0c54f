"""The commands and their options. Heavy libraries are imported only once a command runs."""

import sys
from collections.abc import Callable
from typing import Any

import click

from synthcheck.cli.ending import FAILED, PASSED, guarded, reader_may_leave
from synthcheck.options import FLAGS
from synthcheck.version import __version__

Command = Callable[..., None]


def flags(*names: str) -> Callable[[Command], Command]:
    """Give a command some of the options of an evaluation."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            flag = FLAGS[name]
            command = click.option(
                f"--{flag.spelling or name.replace('_', '-')}",
                name,
                metavar=flag.metavar,
                is_flag=flag.metavar is None,
                default=None,
                multiple=flag.repeatable,
                callback=lambda context, option, given: None if given == () else given,
                help=flag.help + " Repeatable." * flag.repeatable,
            )(command)
        return command

    return decorate


@click.group()
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Check synthetic tables against the real ones, on every row."""


@app.command()
@click.argument("real")
@click.argument("synthetic", nargs=-1, required=True)
@flags(*FLAGS)
def evaluate(real: str, synthetic: tuple[str, ...], **options: Any) -> None:
    """Give a verdict and say what is wrong.

    REAL and SYNTHETIC are files, globs, folders or databases. Several SYNTHETIC are ranked.
    Exit status: 0 passed, 1 failed, 2 could not run.
    """
    from synthcheck import evaluation
    from synthcheck.cli import console
    from synthcheck.evaluation.config import with_config

    several = len(synthetic) > 1
    judge: Callable[..., Any] = evaluation.compare if several else evaluation.evaluate
    options = with_config(options)
    if printed := options["json"] == "-":
        options["json"] = False  # None would let the settings file set it again.
    with console.progress() as progress:
        outcome = judge(
            real, list(synthetic) if several else synthetic[0], progress=progress, **options
        )
    with reader_may_leave():
        if printed:
            sys.stdout.write(outcome.to_json())
        else:
            console.show(outcome if several else [outcome])
    sys.exit(PASSED if outcome.passed else FAILED)


@app.command()
@click.argument("real")
@flags("tables", "missing", "encoding")
def metadata(real: str, **options: Any) -> None:
    """Print the inferred metadata, in SDV's format, to edit and pass back."""
    from synthcheck.evaluation import infer_metadata
    from synthcheck.results.storage import dumps

    text = dumps(infer_metadata(real, **options))
    with reader_may_leave():
        sys.stdout.write(text)


@app.command()
@flags("html")
def demo(html: str | None) -> None:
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
        # Click would end an interrupted run with status 1, which says that the data failed.
        status = app.main(prog_name="synthcheck", standalone_mode=False, windows_expand_args=False)
    sys.exit(status or PASSED)
