"""A table whose rows move the cursor, as HTML. Any `str` that goes in is escaped.

Tables are made here because templates are compiled anew in every process, which is slow.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from limbwise.support.formatting import plus_minus

_LONG = 24  # rows, beyond which a table scrolls in its own box


class Cell(NamedTuple):
    content: str
    #: Classes in `styles/tables.css`.
    look: str = ""
    #: Where choosing it moves the cursor.
    time: float | None = None
    columns: int = 1


class Row(NamedTuple):
    cells: Sequence[Cell | str]
    time: float | None = None
    #: It is lit while the cursor is between these.
    during: tuple[float, float] | None = None
    #: "group" for the title of the rows after it; "titles" for those of the columns.
    heading: str = ""


def _classed(look: str) -> str:
    return f' class="{look}"' if look else ""


def marked(text: str, tag: str, look: str = "") -> Markup:
    return Markup(f"<{tag}{_classed(look)}>{escape(text)}</{tag}>")


def joined(*parts: str) -> Markup:
    return Markup(" ").join(filter(None, parts))


def with_margin(value: str, margin: float | None) -> Markup:
    return joined(value, marked(plus_minus(margin), "small"))


def flagged(text: str, inferred: bool) -> Markup:
    return joined(text, marked("inferred", "em") if inferred else "")


def _seeking(time: float | None) -> str:
    return "" if time is None else f' data-time="{time:.6f}" tabindex="0"'


def _row(row: Row) -> str:
    tag, cells = "th" if row.heading else "td", []
    for cell in row.cells:
        content, look, time, columns = Cell(cell) if isinstance(cell, str) else cell
        own = _classed(look) + f' colspan="{columns}"' * (columns > 1)
        cells.append(f"<{tag}{own}{_seeking(time)}>{escape(content)}</{tag}>")
    span = ' data-start="{:.3f}" data-end="{:.3f}"'.format(*row.during) if row.during else ""
    return f'<tr class="{row.heading}"{span}{_seeking(row.time)}>{"".join(cells)}</tr>\n'


def section(
    name: str,
    title: str,
    help: str,
    columns: Sequence[Cell | str],
    rows: Iterable[Row],
    picture: str = "",
) -> Markup:
    """With no rows, only the title and the help. A `picture` stands above the table."""
    body = [_row(row) for row in rows]
    table = (
        f'<div class="table{" long" * (len(body) > _LONG)}"><table>'
        f"<thead>{_row(Row(columns, heading='titles'))}</thead>"
        f"<tbody>{''.join(body)}</tbody></table></div>"
    )
    top = f'<h2>{escape(title)}</h2><p class="help">{escape(help)}</p>{escape(picture)}'
    return Markup(f'<section id="{name}">{top}{table if body else ""}</section>\n')
