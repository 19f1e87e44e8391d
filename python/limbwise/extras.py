"""One message for every optional dependency that is not installed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str, feature: str) -> Iterator[None]:
    """Around imports from an extra: a failure names the command that installs it."""
    try:
        yield
    except ImportError as error:
        # This interpreter has Limbwise already, so its pip fetches only the extra.
        command = f'{sys.executable} -m pip install "limbwise[{extra}]"'
        raise ImportError(f"for {feature}, run: {command} ({error})") from error
