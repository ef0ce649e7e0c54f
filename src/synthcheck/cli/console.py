"""What the command shows on a terminal."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from synthcheck.engine.passes import Progress
from synthcheck.render.terminal import lines, plain_text
from synthcheck.results import Result

SECONDS_BEFORE_PROGRESS = 0.5


def show(results: Sequence[Result]) -> None:
    """Print results: on a terminal in colour and wrapped, and otherwise as plain lines."""
    if not sys.stdout.isatty():
        print(plain_text(results))
        return
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    console = Console(highlight=False)
    for line in lines(results):
        text = Text.assemble(*line)
        indent = len(text.plain) - len(text.plain.lstrip())
        console.print(Padding(text[indent:], (0, 0, 0, indent), expand=False) if text else "")


@contextmanager
def progress() -> Iterator[Progress | None]:
    """Show a progress bar on standard error, if that is a terminal and the work takes a while."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TimeElapsedColumn()
    bar = bars.Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("Reading", total=None)
    timer = threading.Timer(SECONDS_BEFORE_PROGRESS, bar.start)
    timer.start()
    try:
        yield lambda number, done: bar.update(
            task, description=f"Pass {number}", total=1, completed=min(done, 0.999)
        )
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
