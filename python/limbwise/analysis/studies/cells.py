"""A spreadsheet's cells: reading numbers, heights and dates, and writing text that stays text."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from limbwise._core import InputError
from limbwise.formats.options import UNITS

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?"
_FORMULA = re.compile(r"'*[=+\-@\t\r].", re.DOTALL)
_BLANKS = {"", "-", "\N{EN DASH}", "\N{EM DASH}", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_UNIT_WORDS = {"metre": "m", "meter": "m", "inch": "in", "inche": "in", '"': "in", "feet": "ft"}
_YES, _NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")
_HEIGHTS = 0.5, 2.5  # metres
_TIME_OF_DAY = re.compile(r"[T ,]+\d{1,2}:\d\d\b.*")
_MONTH_NAMES = [
    f"{order} {year}" for order in ("%d %b", "%d %B", "%b %d", "%B %d") for year in ("%Y", "%y")
]
_PLAIN_DATES = ("%Y %m %d", *_MONTH_NAMES)
#: A whole column is written in one of these ways.
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_YEAR_FIRST = ("%y %m %d",)


def is_blank(cell: str) -> bool:
    return cell.casefold() in _BLANKS


def number_in(cell: str, unit: str = "") -> float:
    """With a decimal point or comma, and perhaps this unit after it."""
    text = cell.casefold().replace("\N{MINUS SIGN}", "-").removesuffix(unit).strip()
    if not re.fullmatch(_NUMBER, text, re.ASCII):
        raise InputError(f"{cell!r} is not a number")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"{cell!r} may have a decimal comma or a thousands separator; use neither")
    return float(text.replace(",", "."))


def whole_number_in(cell: str) -> int:
    if not (value := number_in(cell, "°")).is_integer():
        raise InputError(f"{cell!r} is not a whole number")
    return int(value)


def truth_in(cell: str) -> bool:
    if (word := cell.casefold()) not in _YES + _NO:
        raise InputError(f"{cell!r} is neither yes nor no")
    return word in _YES


def size_in(cell: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,6}) ?[x\xd7,] ?(\d{1,6})", cell.casefold())):
        raise InputError(f"{cell!r} is not a width and height, such as 1920x1080")
    return int(match[1]), int(match[2])


def unit_of_length(word: str) -> str | None:
    word = word.removesuffix("s").replace("centi", "c").replace("milli", "m")
    word = _UNIT_WORDS.get(word) or re.sub("met(re|er)$", "m", word)
    return word if word in UNITS else None


def height_in(cell: str, unit: str | None = None) -> float:
    """Metres. `unit` is the column's. With none, only one metric unit gives a person's height."""
    text = re.sub("[\u2019\u2032]", "'", re.sub("[\u201d\u2033]", '"', cell.casefold()))
    text = text.replace(",", ".")
    readings = []
    if both := re.fullmatch(r"(\d) ?(?:'|ft) ?(\d{1,2}(?:\.\d+)?)? ?(?:\"|''|in)?", text):
        readings = [int(both[1]) * UNITS["ft"] + float(both[2] or 0) * UNITS["in"]]
    elif one := re.fullmatch(rf'({_NUMBER})\s*([a-z"]*)', text, re.ASCII):
        unit = unit_of_length(one[2]) if one[2] else unit
        if unit and unit != "ft":  # 5.10 may mean ten inches or a tenth of a foot.
            readings = [float(one[1]) * UNITS[unit]]
        elif not (unit or one[2] or 3 < float(one[1]) < 100):  # Those may be feet or inches.
            readings = [float(one[1]) * UNITS[name] for name in ("m", "cm", "mm")]
    for metres in readings:
        if _HEIGHTS[0] <= metres <= _HEIGHTS[1]:
            return round(metres, 4)
    stated = f" in {unit}" if unit else ""
    raise InputError(f"{cell!r} is not a person's height{stated}; write 1.78 m, 178 cm or 5'10\"")


def _date(cell: str, forms: Iterable[str]) -> str | None:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", _TIME_OF_DAY.sub("", cell))
    text = re.sub(r"^[a-z]+day,? |(?<=\d)(st|nd|rd|th)\b", "", text, flags=re.IGNORECASE)
    parts = re.findall(r"[^\W_]+", text)
    names_month = not "".join(parts).isdecimal()
    for form in forms if len(parts) == 3 else ():
        if names_month == ("%m" not in form):  # Each form that is tried is slow to compile.
            with suppress(ValueError):
                return datetime.strptime(" ".join(parts), form).date().isoformat()
    return None


def dates_in(cells: Iterable[str]) -> dict[str, str | None]:
    """Each cell of a column as YYYY-MM-DD, or None. Dates that could be others are an error.

    One date that can only have its day first, such as 25/03/2024, tells for the whole column.
    """
    dates = {cell: _date(cell, _PLAIN_DATES) for cell in dict.fromkeys(cells)}
    open_ = [cell for cell, date in dates.items() if not date]
    # Nobody puts the month first between points, or the year first between slashes.
    ways: list[tuple[str, ...]] = [_DAY_FIRST]
    ways += [_MONTH_FIRST] * any("." not in cell for cell in open_)
    ways += [_YEAR_FIRST] * any("-" in cell or "_" in cell for cell in open_)
    readings = [{cell: _date(cell, forms) for cell in open_} for forms in ways]
    known = [cell for cell in open_ if any(reading[cell] for reading in readings)]
    fitting = [reading for reading in readings if all(map(reading.get, known))]
    for cell in known:
        if len(meanings := sorted({own[cell] or "" for own in fitting or readings} - {""})) > 1:
            raise InputError(f"{cell!r} may be {' or '.join(meanings)}; write dates as YYYY-MM-DD")
    return dates | {
        cell: next(filter(None, (own[cell] for own in fitting or readings))) for cell in known
    }


def _plain_numbers(column: list[str], decimal: str, thousands: str) -> list[str] | None:
    form = rf"-?([1-9]\d{{0,2}}([{thousands} ']\d{{3}})+|\d+)([{decimal}]\d+)?"
    if not all(is_blank(cell) or re.fullmatch(form, cell) for cell in column):
        return None
    plain = str.maketrans(decimal, ".", f"{thousands} '")
    return ["" if is_blank(cell) else cell.translate(plain) for cell in column]


def tidied(column: list[str]) -> list[str]:
    """A column of the user's. Numbers such as 1.234,5 become 1234.5, unless that is ambiguous."""
    column = [re.sub("[\xa0\u202f]", " ", cell) for cell in column]
    readings = [own for marks in (".,", ",.") if (own := _plain_numbers(column, *marks))]
    has_digits = any(cell[-1:].isdigit() for cell in column)
    return readings[0] if has_digits and readings and readings[0] == readings[-1] else column


def guarded(text: str) -> str:
    """With an apostrophe before what a spreadsheet would take for a formula."""
    is_formula = _FORMULA.match(text) and not re.fullmatch(_NUMBER, text, re.IGNORECASE)
    return "'" * bool(is_formula) + text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_line(cells: Iterable[object]) -> str:
    """Without its end. None is an empty cell."""
    line = io.StringIO()
    csv.writer(line).writerow(guarded(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue().removesuffix("\r\n")
