"""Numbers and names as a reader sees them."""

from collections.abc import Iterable

_TIMESTAMP = 1e8  # as in report/scripts/data.js
_MOST_EXTRA_DECIMALS = 5
_UNKNOWN = "\N{EN DASH}"
_TYPED = str.maketrans(
    {
        "\N{NO-BREAK SPACE}": " ",
        "\N{MINUS SIGN}": "-",
        "\N{EN DASH}": "-",
        "\N{GREATER-THAN OR EQUAL TO}": "at least ",
    }
)
#: The parts of names that do not read well as they are spelt.
_PHRASES = {
    "hip_flexion_pelvis": "hip flexion against the pelvis",
    "pelvis_tilt": "pelvic tilt",
    "pelvis_obliquity": "pelvic obliquity",
    "pelvis_rotation": "pelvic rotation",
}


def number(value: float | None, decimals: int = 0, unit: str = "") -> str:
    if value is None:
        return _UNKNOWN
    return f"{value:z.{decimals}f}".replace("-", "\N{MINUS SIGN}") + unit


def degrees(value: float | None) -> str:
    return number(value, 0, "°")


def seconds(value: float | None, decimals: int = 1) -> str:
    return number(value, decimals, "\N{NO-BREAK SPACE}s")


def metres(value: float | None) -> str:
    return number(value, 2, "\N{NO-BREAK SPACE}m")


def centimetres(value: float | None) -> str:
    return number(value and 100 * value, 0, "\N{NO-BREAK SPACE}cm")


def percent(share: float | None) -> str:
    return number(share and 100 * share, 0, "%")


def plus_minus(margin: float | None) -> str:
    """A margin in whole degrees. None is written as nothing, and a small one never as 0."""
    return "" if margin is None else f"±{max(margin, 1):.0f}"


def against_margin(
    first: float, second: float, margin: float | None, decimals: int = 0
) -> tuple[str, str]:
    """`second - first` with its sign, and its margin, as a reader would check them.

    The difference is that of the two as they are printed. Where rounding would hide whether it
    exceeds the margin, it gets more decimals.
    """
    exact, shown = second - first, round(second, decimals) - round(first, decimals)
    if margin is not None and margin not in (0, abs(exact)):
        for _ in range(_MOST_EXTRA_DECIMALS):
            excess = round(abs(shown), decimals) - round(margin, decimals)
            if round(margin, decimals) and excess * (abs(exact) - margin) > 0:
                break
            shown, decimals = exact, decimals + 1
    sign = "+" * (round(shown, decimals) > 0)
    return sign + number(shown, decimals), "" if margin is None else f"±{margin:.{decimals}f}"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def listing(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def length_of_time(length: float) -> str:
    return seconds(length) if length < 120 else "{} min {} s".format(*divmod(round(length), 60))


def clock(time: float) -> str:
    """Minutes and seconds, such as 1:05.3. Seconds since 1970 show as the time of day in UTC."""
    minutes, tenths = divmod(round(10 * abs(time)), 600)
    if time >= _TIMESTAMP:
        return f"{minutes // 60 % 24}:{minutes % 60:02}:{tenths / 10:04.1f}"
    return f"{'-' if time < 0 else ''}{minutes}:{tenths / 10:04.1f}"


def stretch(start: float, end: float) -> str:
    return f"{clock(start)}\N{EN DASH}{clock(end)}"


def words(name: str) -> str:
    """One of our own names, such as `left_knee_flexion`."""
    for part, phrase in _PHRASES.items():
        name = name.replace(part, phrase)
    return name.replace("_", " ")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest of a user's name alone."""
    return text[:1].upper() + text[1:]


def milliseconds(value: float | None) -> str:
    return number(value and 1000 * value, 0, "\N{NO-BREAK SPACE}ms")


def typed(text: str) -> str:
    """For a terminal, which may lack the signs that a page has."""
    return text.translate(_TYPED)


def in_words(names: Iterable[str]) -> str:
    return ", ".join(map(words, names))
