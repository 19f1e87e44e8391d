"""One message for every optional dependency that is not installed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec


@contextmanager
def needs(extra: str, feature: str) -> Iterator[None]:
    """Around imports from an extra: a failure names the command that installs it."""
    try:
        yield
    except ImportError as error:
        # This interpreter has Limbwise already, so its pip fetches only the extra.
        command = f'{sys.executable} -m pip install "limbwise[{extra}]"'
        raise ImportError(f"for {feature}, run: {command} ({error})") from error


def require_installed(extra: str, feature: str, *modules: str) -> None:
    """The same, for modules that are slow to import and may not be used."""
    with needs(extra, feature):
        for name in modules:
            if not find_spec(name):
                raise ImportError(f"No module named {name!r}")
