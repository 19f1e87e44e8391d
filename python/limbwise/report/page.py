"""The shell of a page: one HTML file that holds its styles, scripts and data and uses no network.

A page's template extends `page.html` and may use the macros in `parts.html`. Users' text reaches
the page escaped, or as data that scripts show as plain text. None of it is given to Plotly, which
would read it as markup.
"""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2

from limbwise.body.palette import ON_FOOTAGE, ON_PAPER
from limbwise.report.packing import as_json
from limbwise.support import formatting
from limbwise.support.outputs import start_of
from limbwise.version import VERSION

_HERE = Path(__file__).parent
_FILTERS = ("number", "degrees", "seconds", "clock", "words", "capitalised")
_STYLES = ("base", "tables", "stage", "cameras", "timelines", "print")
_SCRIPTS = (
    *("data", "cursor", "controls", "tracks", "lanes", "traces", "charts", "tables"),
    *("body", "mesh", "flat", "sticks", "figure", "footage", "plan", "main"),
)
_STORED = b' type="application/octet-stream"'
_VIDEO = _STORED + b' id="video"'
_POLICY = (
    "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline';"
    " img-src data:; media-src blob:; script-src {}"
)


@cache
def _scripts() -> tuple[bytes, bytes]:
    """Plotly's bundle, found without the time that importing its package takes, and our own."""
    plotly = find_spec("plotly")
    if plotly is None or plotly.origin is None:
        raise ImportError("the report needs plotly: pip install plotly")
    bundle = Path(plotly.origin).parent / "package_data" / "plotly.min.js"
    own = "".join((_HERE / "scripts" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    # Browsers hash a script after they have made its line ends alike.
    library = bundle.read_bytes().replace(b"\r", b"")
    return library, f'"use strict";\n{own}'.encode()


def _styles() -> str:
    colours = ON_PAPER | {f"{side}-on-footage": colour for side, colour in ON_FOOTAGE.items()}
    variables = " ".join(f"--{name}: {colour};" for name, colour in colours.items())
    sheets = [(_HERE / "styles" / f"{name}.css").read_text("utf-8") for name in _STYLES]
    return f"body {{ {variables} }}\n" + "".join(sheets)


@cache
def _environment(folder: Path) -> jinja2.Environment:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _HERE / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        optimized=False,  # It would take longer than the one use that it speeds up.
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {name: getattr(formatting, name) for name in _FILTERS}
    hashes = (f"'sha256-{b64encode(sha256(s).digest()).decode()}'" for s in _scripts())
    pages.globals |= {
        "policy": _POLICY.format(" ".join(hashes)),
        "styles": _styles(),
        "version": VERSION,
    }
    return pages


def write_page(
    path: Path,
    template: Path,
    data: Mapping[str, Any],
    context: Mapping[str, Any],
    videos: Sequence[bytes] = (),
) -> None:
    """Fill `template` with `context`, and give `data` to the scripts.

    In `data`, `times` are those that the cursor steps through, and `opening` is where it starts.
    `figure` comes from `figure.scene`, and `charts` is a list of `curves.chart`. `footage` has an
    entry for each of `videos`, which are MP4 files.
    """
    page = _environment(template.parent).get_template(template.name).render(context)
    scripts = [(b' type="application/json" id="data"', as_json(data))]
    scripts += [(_STORED if n else _VIDEO, b64encode(video)) for n, video in enumerate(videos)]
    scripts += [(b"", script) for script in _scripts()]
    with path.open("wb") as file:
        file.write(page.encode(errors="replace"))
        for attributes, content in scripts:
            file.writelines((b"\n<script", attributes, b">", content, b"</script>"))
        file.write(b"\n</body>\n</html>\n")


def still_page(template: str, context: Mapping[str, Any]) -> str:
    """A whole page with no player and no script. Its template extends `still.html`."""
    own = {"policy": _POLICY.format("'none'")}
    page = _environment(_HERE / "templates").get_template(template).render({**context, **own})
    return f"{page}\n</body>\n</html>\n"


def is_page(path: Path) -> bool:
    """Whether `write_page` wrote it."""
    start = start_of(path)
    return b"default-src " in start and "· Limbwise</title>".encode() in start


def holds_video(page: Path) -> bool:
    return page.is_file() and b"<script" + _VIDEO in page.read_bytes()
