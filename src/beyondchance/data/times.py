"""Dates, times and periods as labels: one text for each, wherever it came from."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta

import numpy as np

_TIMESTAMP = re.compile(
    r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?(?:\.(\d{1,9}))? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?",
    re.ASCII,
)
_DAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]
_UNITS = {"M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "s": "s", "S": "s"}


def iso_text(text: str) -> str:
    """A timestamp as Python prints it, but as a date at midnight. Other text stays as it is."""
    if text[4:5] != "-" or not (found := _TIMESTAMP.fullmatch(text)):
        return text
    day, minute, second, fraction, zone = found.groups("")
    clock = minute + (second or ":00")
    if fraction := fraction.rstrip("0"):
        clock += "." + fraction.ljust(6 if len(fraction) <= 6 else 9, "0")
    if zone:
        zone = "+00" if zone.isalpha() else zone.replace(":", "")
        clock += f"{zone[:3]}:{zone[3:] or '00'}"
    return day if clock == "00:00:00" else f"{day} {clock}"


def one_instant_twice(labels: Iterable[object]) -> tuple[str, str] | None:
    """Two labels that are the same moment in different time zones, if there are any."""
    first: dict[tuple[datetime, str], str] = {}
    for label in labels:
        found = isinstance(label, str) and label[4:5] == "-" and _TIMESTAMP.fullmatch(label)
        if found and found[5]:
            with suppress(ValueError):  # it only looks like a time
                instant = datetime.fromisoformat(found[0]), (found[4] or "")[6:]
                if (other := first.setdefault(instant, found[0])) != label:
                    return other, found[0]
    return None


def time_text(value: date | time | timedelta, nanoseconds: int = 0) -> str:
    """The label of one of Python's values, which have no room for the `nanoseconds`."""
    if isinstance(value, timedelta):
        # pandas' subclass prints in another way.
        text = str(timedelta(value.days, value.seconds, value.microseconds))
        fraction = "" if value.microseconds else ".000000"
        return f"{text}{fraction}{nanoseconds:03}" if nanoseconds else text
    if not (nanoseconds and isinstance(value, datetime | time)):
        return iso_text(str(value))
    text = value.isoformat(timespec="microseconds")
    end = text.index(".") + 7
    return iso_text(f"{text[:end]}{nanoseconds:03}{text[end:]}")


def numpy_time_text(value: np.datetime64 | np.timedelta64) -> str | None:
    """The label of one of NumPy's values, in any unit, or None for NaT."""
    unit = np.datetime_data(value.dtype)[0]
    if np.isnat(value):
        return None
    if isinstance(value, np.datetime64):
        finer = {"Y": "D", "M": "D", "h": "m"}.get(unit)  # which print as no date or time does
        return iso_text(str(value.astype(f"M8[{finer}]") if finer else value))
    if unit in ("Y", "M", "generic"):  # these have no fixed length
        return str(value)
    nanoseconds = int(value.astype("m8[ns]").astype(np.int64)) % 1000 if unit == "ns" else 0
    return time_text(value.astype("m8[us]").item(), nanoseconds)


def period_text(ordinal: int, frequency: str) -> str | None:
    """As pandas prints the period that it stores as this number. None for a rare frequency."""
    unit, _, end = frequency.partition("-")
    if unit in ("Y", "A"):
        return str(1970 + ordinal)
    if unit == "Q":
        return f"{1970 + ordinal // 4}Q{ordinal % 4 + 1}"
    if unit == "W":
        last = np.datetime64("1969-12-28") + np.timedelta64(7 * ordinal + _DAYS.index(end), "D")
        return f"{last - np.timedelta64(6, 'D')}/{last}"
    if unit not in _UNITS:
        return None
    start = np.array([ordinal], f"M8[{_UNITS[unit]}]")[0]
    return str(start) if unit == "M" else numpy_time_text(start)
