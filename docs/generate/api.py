"""The API reference, from the signatures and docstrings of the public names."""

import ast
import inspect
import re
import sys
import textwrap
from dataclasses import is_dataclass
from operator import attrgetter
from pathlib import Path

import limbwise as lw
from limbwise.support.cached_property import cached_property

_INTRODUCTION = """\
# API reference

Every public name of `import limbwise as lw`. Units are metres, seconds, degrees and pixels; arrays
are (time, joint, axis); NaN is missing.
"""
#: Each section's page in the manual, and the modules whose names it holds.
_SECTIONS = {
    "The main job": ("how-to/analyse.md", "analysis.pipeline analysis.settings"),
    "Motion and angles": ("reference/angles.md", "body"),
    "Detection and lifting": ("how-to/read.md", "capture"),
    "Measures": ("reference/measures.md", "measures"),
    "Comparing": ("how-to/compare.md", "analysis.comparison measures.comparing"),
    "Studies": ("how-to/studies.md", "analysis.studies"),
    "Files": ("how-to/read.md", "formats"),
    "Libraries and search": ("how-to/libraries.md", "search analysis.indexing"),
    "Postures and form": ("how-to/form.md", "postures"),
    "Fuzzy networks": ("how-to/fuzzy.md", "fuzzy"),
    "Gestures": ("how-to/gestures.md", "gestures"),
    "Segmentation": ("how-to/masks.md", "analysis.segmenting segmentation"),
    "Faces": ("how-to/faces.md", "faces"),
    "Runtime": ("how-to/embed.md", "support _core"),
}
#: Methods that only other parts of the package call.
INTERNAL = {"figures", "for_core", "given", "lens", "of_lens"}
#: Classes that users get from a method, and do not construct.
_MADE_FOR_USERS = {"FormModel", "GestureModel", "GestureSpotter"}


def _public_names() -> dict[str, str]:
    """Each with the part of the package that it comes from."""
    stub = ast.parse(Path(lw.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom) and node.module]
    names = {alias.name: node.module for node in imports for alias in node.names}
    for part in ("faces", "gestures"):
        names |= {f"{part}.{n}": part for n in getattr(lw, part).__all__ if n not in names}
    parts = [part for _, own in _SECTIONS.values() for part in own.split()]
    return {
        name: max((part for part in parts if f"{module}.".startswith(f"{part}.")), key=len)
        for name, module in names.items()
    }


def _parsed(thing: object) -> ast.AST:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _with_core_defaults(source: str, scope: dict[str, object]) -> str:
    """With its value in place of each default that the core holds."""

    def value(match: re.Match[str]) -> str:
        found = eval(match[0], scope)
        return (
            f"{found:_}" if type(found) is int and found > 9999 else repr(found).replace("'", '"')
        )

    return re.sub(r"[\w.]*OPTIONS\[.*?\]", value, source)


def _arguments(function: object) -> str:
    """As in the source, without types, and with the values of defaults that are numbers."""
    arguments = _parsed(function).args
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    arguments.args = [a for a in arguments.args if a.arg not in ("self", "cls")]
    scope = inspect.unwrap(function).__globals__

    def value(match: re.Match[str]) -> str:
        found = scope.get(match[1])
        return f"={found}" if type(found) in (int, float) else match[0]

    return re.sub(r"=(\w+)", value, _with_core_defaults(ast.unparse(arguments), scope))


def _prose(doc: str | None) -> str:
    """NumPy's sections of names and their meanings become lists."""
    paragraphs = []
    for paragraph in inspect.cleandoc(doc or "").split("\n\n"):
        if section := re.match(r"(\w+)\n-+\n", paragraph):
            lead = "" if section[1] in ("Parameters", "Attributes") else f"{section[1]} "
            lines = []
            for heading, text in re.findall(r"(.+)((?:\n    .*)*)", paragraph[section.end() :]):
                name, _, shape = heading.partition(" : ")
                label = ", ".join(filter(None, [f"{lead}`{name}`", shape]))
                lines.append(": ".join(filter(None, [f"- {label}", " ".join(text.split())])))
            paragraph = "\n".join(lines)
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def _commented(source: str, indent: str) -> dict[str, tuple[str, str]]:
    """Names that are assigned or annotated, each with the rest of its line and its #: comment."""
    pattern = rf"^((?:{indent}#: .*\n)*){indent}([A-Za-z]\w*)(: .*| = .*)"
    return {
        name: (rest, " ".join(comment.replace("#:", "").split()))
        for comment, name, rest in re.findall(pattern, source, re.MULTILINE)
    }


def _members(kind: type) -> list[str]:
    lines: dict[str, str] = {}
    for base in reversed([b for b in kind.__mro__ if b.__module__.startswith("limbwise.")]):
        source = inspect.getsource(base).replace(base.__doc__ or "\0", "")
        for name, (rest, comment) in _commented(source, "    ").items():
            if is_dataclass(base) or comment or name.isupper():
                shown = _with_core_defaults(rest, vars(sys.modules[base.__module__]))
                shown = re.sub(r" = (field\(|_).*", "", shown)
                lines[name] = f"- `{name}{shown}`" + (comment and f": {comment}")
        for name, member in vars(base).items():
            if name.startswith("_") or name in INTERNAL:
                continue
            function = getattr(member, "__func__", member)
            if isinstance(member, property | cached_property):
                heading = name
            elif inspect.isfunction(function):
                heading = f"{name}({_arguments(function)})"
            else:
                continue
            text = _prose(member.__doc__).replace("\n\n", "\n").replace("\n", "\n  ")
            if text:  # A member without a docstring is not meant for users.
                lines[name] = f"- `{heading}`: {text}"
    return list(lines.values())


def _constant(name: str) -> str:
    for path in sorted(Path(lw.__file__).parent.rglob("*.py")):
        if comment := _commented(path.read_text(encoding="utf-8"), "").get(name, ("", ""))[1]:
            return comment
    return ""


def _entry(name: str) -> str:
    thing = attrgetter(name)(lw)
    if inspect.isfunction(inspect.unwrap(thing)):
        parts = [f"`{name}({_arguments(thing)})`", _prose(thing.__doc__)]
    elif inspect.isclass(thing):
        written = inspect.isfunction(thing.__init__) and not is_dataclass(thing)
        written = written and thing.__init__.__module__.startswith("limbwise.")
        written = written and name not in _MADE_FOR_USERS
        doc = "" if thing.__doc__.startswith(f"{thing.__name__}(") else thing.__doc__
        call = f"`{name}({_arguments(thing.__init__)})`" if written else ""
        parts = [call, _prose(doc), "\n".join(_members(thing))]
    else:
        values = ", ".join(f"`{value}`" for value in thing)
        parts = [f"{_constant(name.rpartition('.')[2])} {values}.".strip()]
    return "\n\n".join(filter(None, [f"### {name}", *parts]))


def page() -> str:
    names, sections = _public_names(), [_INTRODUCTION.rstrip()]
    for title, (manual, parts) in _SECTIONS.items():
        sections.append(f"## {title}\n\nSee [the guide](../{manual}).")
        sections += [_entry(name) for name, own in names.items() if own in parts.split()]
    return "\n\n".join(sections) + "\n"
