"""The reference pages are current, and the API's says what each function returns."""

import inspect
import re
import runpy
from operator import attrgetter
from pathlib import Path

import limbwise as lw

GENERATE = Path(__file__).parents[2] / "docs/generate"
MAKER = runpy.run_path(str(GENERATE / "api.py"))


def public_functions():
    """Functions and methods, each with the heading that it stands under."""
    for name in MAKER["_public_names"]():
        thing = attrgetter(name)(lw)
        members = dict(inspect.getmembers(thing)) if inspect.isclass(thing) else {"": thing}
        for own, member in members.items():
            function = inspect.unwrap(getattr(member, "__func__", member))
            is_ours = inspect.isfunction(function) and function.__module__.startswith("limbwise.")
            if is_ours and not own.startswith("_") and own not in MAKER["INTERNAL"]:
                yield name, function


def test_the_reference_is_current():
    pages = runpy.run_path(str(GENERATE / "reference.py"))["pages"]()
    assert len(pages) == 6
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "run python docs/generate/reference.py"
        assert not any(f"- `{name}(" in text for name in MAKER["INTERNAL"])


def test_each_function_says_what_it_returns_and_an_arrays_shape():
    functions = list(public_functions())
    assert len(functions) > 100
    for name, function in functions:
        label, result = f"{name}: {function.__name__}", function.__annotations__["return"]
        assert function.__doc__, label
        if result is not None:
            _, says, what = MAKER["_prose"](function.__doc__).partition("Returns ")
            assert says, label
            assert "ndarray" not in str(result) or re.search(r"\([\w.]+,.*\)", what), label
            assert " ".join(what.split()) in " ".join(MAKER["_entry"](name).split()), label
