"""Numbers and names as a reader sees them."""

from collections.abc import Iterable

_TIMESTAMP = 1e8  # as in report/scripts/data.js
_UNKNOWN = "\N{EN DASH}"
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


def in_words(names: Iterable[str]) -> str:
    return ", ".join(map(words, names))
