"""A progress bar that appears only once a job has proved long, and only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_PATIENCE_SECONDS = 0.5


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the amount done so far."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, refresh_per_second=4, redirect_stdout=False)
    task = bar.add_task(label, total=total)
    show_at = time.monotonic() + _PATIENCE_SECONDS

    with ExitStack() as stack:

        def report(done: int) -> None:
            bar.update(task, completed=done)
            if not bar.live.is_started and time.monotonic() > show_at:
                stack.enter_context(bar)

        yield report
