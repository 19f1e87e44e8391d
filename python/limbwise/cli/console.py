"""What the commands print."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from limbwise._core import InputError
from limbwise.support.checks import Progress

#: Errors that a user can mend, and so sees as one line.
USER_ERRORS = (InputError, OSError, ImportError)


def plain(text: object) -> str:
    """File names may hold line breaks and terminal codes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def report_error(error: Exception) -> None:
    """Its notes, such as a mapping to edit, get a line each."""
    notes = map(plain, getattr(error, "__notes__", ()))
    print(f"limbwise: {plain(error)}", *notes, sep="\n", file=sys.stderr)


@contextmanager
def progress_bar(label: str, unit: str = "frames") -> Iterator[Progress]:
    """A bar on a terminal; nothing in a log."""
    if not sys.stderr.isatty():
        yield lambda done, expected: None
        return
    from tqdm import tqdm

    with tqdm(desc=plain(label), unit=f" {unit}", leave=False) as bar:

        def update(done: int, expected: int | None) -> None:
            bar.total = expected and max(expected, done)
            bar.update(done - bar.n)

        yield update
